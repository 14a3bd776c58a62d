import { useState } from 'react';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { FieldChanges } from '../../../ui/field-changes.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { Checkbox } from '../../../ui/toggles.tsx';
import { DefinitionText } from './definition-text.tsx';
import { Findings } from './findings.tsx';
import { hasVerdict, isTool, titleOf } from './items.ts';
import { describeItems, type SecondLook } from './use-decisions.ts';

export function WarningsDialog({ items, doubtful, confirm, cancel }: SecondLook) {
  const warned = doubtful.some((item) => hasVerdict(item, 'warn'));
  const [read, setRead] = useState(false);
  const footer = (
    <>
      {warned && (
        <div className="mr-auto">
          <Checkbox label="I have read the warnings" checked={read} onChange={setRead} />
        </div>
      )}
      <Button onClick={cancel}>Cancel</Button>
      <Button variant="primary" disabled={warned && !read} onClick={confirm}>
        Accept
      </Button>
    </>
  );
  return (
    <Dialog
      size="lg"
      title={<SafeText text={`Accept ${describeItems(items)}?`} />}
      description={warned ? 'A model will read this text and may act on it.' : 'Read the current version.'}
      onClose={cancel}
      footer={footer}
    >
      <ScrollArea label="What to read first" className="flex max-h-[58vh] flex-col gap-5">
        {doubtful.map((item) => (
          <article key={item.name} className="flex flex-col gap-3 border-t pt-3">
            <h3 className="flex items-center gap-2 font-medium">
              <SafeText text={titleOf(item)} className="wrap-anywhere" />
              {isTool(item) && <RiskChip risk={item} />}
            </h3>
            <Findings item={item} />
            {item.changes.length > 0 && <FieldChanges changes={item.changes} />}
            {(item.changes.length === 0 || hasVerdict(item, 'warn')) && <DefinitionText item={item} />}
          </article>
        ))}
      </ScrollArea>
    </Dialog>
  );
}
