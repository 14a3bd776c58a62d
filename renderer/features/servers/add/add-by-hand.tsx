import { useUnsaved } from '../../../api/unsaved.ts';
import { navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { MOVE_IN_HREF } from '../addresses.ts';
import { readConfigs } from '../import/found-configs.ts';
import { blankDraft, readLaunch, type LaunchDraft } from '../launch/launch-draft.ts';
import { LaunchFields } from '../launch/launch-fields.tsx';
import { AddForm } from './add-form.tsx';
import { proposedNameOf } from './proposed-name.ts';

const STARTS_LIKE_A_CONFIG = /^\s*(?:\{|"[^"\n]+"\s*:|\[mcp_servers|```)/;

export function AddByHand({ from }: { from: 'command' | 'url' }) {
  const [draft = blankDraft(from === 'command' ? 'stdio' : 'http'), setDraft] = useUnsaved<LaunchDraft>(
    `new server ${from}`,
  );
  const isConfig = STARTS_LIKE_A_CONFIG.test(draft.target);
  const launch = isConfig ? undefined : readLaunch(draft).launch;

  function readAsConfig() {
    void readConfigs({ text: draft.target });
    setDraft(undefined);
    navigate(MOVE_IN_HREF);
  }

  return (
    <AddForm
      title={from === 'command' ? 'Add by command' : 'Add by URL'}
      proposedName={launch ? proposedNameOf(launch) : ''}
      launch={launch}
      onDone={() => setDraft(undefined)}
      options={{ notSecret: draft.notSecret }}
    >
      {isConfig && (
        <Notice
          title="This looks like part of a client's config"
          action={
            <Button size="sm" variant="primary" onClick={readAsConfig}>
              Import it
            </Button>
          }
        />
      )}
      <LaunchFields draft={draft} onChange={setDraft} />
    </AddForm>
  );
}
