import type { ProfileChange } from '#shared/agent-views.ts';
import { countOf } from '#shared/count.ts';
import { LEVELS } from '#shared/levels.ts';
import { Button } from '../../../ui/button.tsx';
import { Dialog } from '../../../ui/dialog.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { ScrollArea } from '../../../ui/scroll-area.tsx';
import { Section } from '../../../ui/section.tsx';

interface WideningDialogProps {
  name: string;
  change: ProfileChange;
  busy: boolean;
  onClose: () => void;
  onConfirm: () => void;
}

export function WideningDialog({ name, change, busy, onClose, onConfirm }: WideningDialogProps) {
  const { widenings, gained, lost } = change;
  const riskiestFirst = gained.toSorted(
    (a, b) => LEVELS.indexOf(b.risk.inherent) - LEVELS.indexOf(a.risk.inherent),
  );
  return (
    <Dialog
      onClose={onClose}
      title={`Let ${name} do more?`}
      description="A prompt injection could use this access too."
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" busy={busy} onClick={onConfirm}>
            Allow and save
          </Button>
        </>
      }
    >
      <ScrollArea label="The change" className="flex max-h-[55vh] flex-col gap-3 outline-none">
        <ul className="flex list-disc flex-col gap-1 pl-4 wrap-anywhere marker:text-mark">
          {widenings.map((text, index) => (
            <li key={index}>
              <SafeText text={text} />
            </li>
          ))}
        </ul>
        {gained.length > 0 && (
          <Section title={`It gains ${countOf(gained.length, 'tool')} now`}>
            <ul aria-label="Gained tools" className="divide-y rounded-lg border">
              {riskiestFirst.map(({ id, effect, risk }) => (
                <li key={id} className="flex items-center gap-2.5 px-3 py-1.5 text-xs">
                  <SafeText text={id} className="mr-auto font-mono wrap-anywhere" />
                  <span className="text-faint">{effect}</span>
                  <RiskChip risk={risk} focusable={false} />
                </li>
              ))}
            </ul>
          </Section>
        )}
        <p className="text-xs text-faint empty:hidden">
          {gained.length === 0 && 'It gains no tools right now. '}
          {lost.length > 0 && `It loses ${countOf(lost.length, 'tool')}.`}
        </p>
      </ScrollArea>
    </Dialog>
  );
}
