import { useMutation } from '@tanstack/react-query';
import { ShieldCheck, ShieldOff } from 'lucide-react';
import type { SandboxView } from '#shared/program-grants.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { showServer } from '../server-queries.ts';
import { DenialList } from './denial-list.tsx';
import { GrantsForm } from './grants-form.tsx';
import { useProposedUpdate } from './proposal.ts';

const PATHS_CHECKED = 'Gatehouse still checks the paths in each call for secret and protected files.';

const WHEN_OFF: Record<NonNullable<SandboxView['off']>['cause'], string> = {
  chosen: 'Enable the sandbox below to limit it to its grants.',
  unavailable: 'Its grants apply once this system has a sandbox.',
  outside:
    'Limit it in its command, such as by mounting fewer folders, or start its program directly so that it runs in the sandbox.',
};

export function SandboxPanel({ server }: { server: ServerView }) {
  const { off, wide, summary } = server.sandbox;
  const fix = /"(sudo [^"]+)"/.exec(off?.text ?? '')?.[1];
  return (
    <div className="flex min-h-full flex-col">
      <div className="flex max-w-3xl flex-col gap-2 px-4 pt-4 pb-1">
        {off ? (
          <Notice
            tone="warn"
            icon={ShieldOff}
            title="Its grants are not enforced"
            action={fix && <CopyButton text={fix} label="Copy the command" />}
          >
            <SafeText text={off.text} className="block" />
            {WHEN_OFF[off.cause]} {PATHS_CHECKED}
          </Notice>
        ) : (
          <Notice tone={wide ? 'neutral' : 'ok'} icon={ShieldCheck} title="It runs in a sandbox">
            <SafeText text={summary} />
          </Notice>
        )}
        {wide && !off && <NarrowingOffer server={server} />}
      </div>
      {server.denials.length > 0 && <DenialList server={server} />}
      {off?.cause !== 'outside' && <GrantsForm server={server} />}
    </div>
  );
}

function NarrowingOffer({ server: { config } }: { server: ServerView }) {
  const narrowed = { ...config, sandbox: { ...config.sandbox, wide: false } };
  const { sandbox, problem } = useProposedUpdate(narrowed);
  const update = useMutation(
    trpc.servers.update.mutationOptions({
      onSuccess(saved) {
        showServer(saved);
        toast.done(`Narrowed the grants of ${saved.name}.`);
      },
    }),
  );
  return (
    <Notice
      tone="warn"
      title="Its grants are wider than it may need"
      action={
        <Button
          size="sm"
          variant="primary"
          disabled={!sandbox}
          busy={update.isPending}
          onClick={() => update.mutate({ config: narrowed, basis: config })}
        >
          Narrow grants
        </Button>
      }
    >
      It was added before Gatehouse had a sandbox, so it kept wide access. If it needs more after narrowing,
      you can grant that here.
      <p className="mt-1">
        {sandbox && 'It would keep: '}
        <SafeText text={problem ?? sandbox?.summary ?? ''} className="font-medium text-ink" />
      </p>
    </Notice>
  );
}
