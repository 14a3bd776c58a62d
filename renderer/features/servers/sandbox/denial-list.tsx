import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { DenialView, GrantKind } from '#shared/program-grants.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { Button } from '../../../ui/button.tsx';
import { FormGroup } from '../../../ui/form-group.tsx';
import { RelativeTime } from '../../../ui/relative-time.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { toast } from '../../../ui/toast.tsx';
import { showServer } from '../server-queries.ts';

const GRANT_WORDS: Record<GrantKind, { button: string; lets: string }> = {
  read: { button: 'Grant read', lets: 'read' },
  write: { button: 'Grant write', lets: 'read and write' },
  hosts: { button: 'Grant host', lets: 'connect, without asking, to' },
  secretFiles: { button: 'Grant secret', lets: 'read the secrets in' },
};

const keyOf = ({ grant, text }: DenialView) => (grant ? `${grant.kind} ${grant.value}` : text);

export function DenialList({ server: { name, denials } }: { server: ServerView }) {
  // New ones go last and none moves, or a server could slide another grant under the pointer.
  const [order, setOrder] = useState<string[]>([]);
  const byKey = new Map(denials.map((denial) => [keyOf(denial), denial]));
  const unseen = [...byKey.keys()].filter((key) => !order.includes(key));
  if (unseen.length > 0) setOrder([...order, ...unseen]);

  return (
    <div className="max-w-3xl">
      <FormGroup
        title="Denied accesses"
        hint="Since Gatehouse started. Grant only what you expect it to need. A grant restarts the server."
      >
        <ul aria-label="Denied accesses" className="divide-y rounded-lg border">
          {order.map((key) => {
            const denial = byKey.get(key);
            return denial && <DenialRow key={key} server={name} denial={denial} />;
          })}
        </ul>
      </FormGroup>
    </div>
  );
}

function DenialRow({ server, denial }: { server: string; denial: DenialView }) {
  const { text, grant, count, lastAt } = denial;
  const isSecret = grant?.kind === 'secretFiles';
  const give = useMutation(
    trpc.servers.grant.mutationOptions({
      onSuccess(saved) {
        showServer(saved);
        toast.done('Granted. Tell the agent to try again.');
      },
    }),
  );
  return (
    <li className="flex items-center gap-3 px-3 py-2">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <SafeText text={text} />
        <SafeText
          text={grant ? `A grant lets it ${GRANT_WORDS[grant.kind].lets} ${grant.value}` : whyNoGrant(text)}
          className="block text-xs text-faint"
        />
        {isSecret && (
          <p className="text-xs font-medium text-danger">
            This holds keys or passwords. The server could send them to an agent or a host.
          </p>
        )}
      </div>
      <span className="shrink-0 text-xs text-faint">
        {count > 1 && `${count} times · `}
        <RelativeTime at={lastAt} />
      </span>
      {grant && (
        <Button
          size="sm"
          variant={isSecret ? 'danger' : 'secondary'}
          busy={give.isPending}
          onClick={() => give.mutate({ name: server, ...grant })}
        >
          {GRANT_WORDS[grant.kind].button}
        </Button>
      )}
    </li>
  );
}

function whyNoGrant(text: string): string {
  if (/^[\w ]+ Gatehouse's own/.test(text)) return 'No server can be granted this.';
  return /\[(?:secret|redacted)/i.test(text)
    ? 'Part of it is masked as a secret. To grant it, type it in below.'
    : 'One click would grant too much, such as your whole home folder. Add what it needs below.';
}
