import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { CLIENT_NAMES, type ClientStatus, type Connected } from '#shared/connect-views.ts';
import { trpc } from '../../api/client.ts';
import { Button } from '../../ui/button.tsx';
import { FileDiff } from '../../ui/file-diff.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { agentHref } from '../agents/addresses.ts';
import { HooksChoice } from './hooks-choice.tsx';
import { MovedNotice, OwnServers } from './own-servers.tsx';
import { FIRST_CHOICE, nameProblem, ProfileFields, profileOf } from './profile-fields.tsx';
import { UndoDialog } from './undo-dialog.tsx';

interface OneClickProps {
  agent: string | undefined;
  status: ClientStatus;
  startsWithHooks: boolean;
  /** Undefined for a client that takes no token. */
  onByHand: (() => void) | undefined;
  onDone: () => void;
}

export function OneClick({ agent: wanted, status, startsWithHooks, onByHand, onDone }: OneClickProps) {
  const { client } = status;
  const { data: agents } = useQuery(trpc.agents.list.queryOptions());
  const [choice, setChoice] = useState({ ...FIRST_CHOICE, name: wanted });
  const [move, setMove] = useState<string[]>([]);
  const [addsHooks, setAddsHooks] = useState(startsWithHooks);
  const [undoing, setUndoing] = useState(false);

  const name = choice.name ?? (status.state === 'connected' ? status.agent : null) ?? client;
  const existing = agents?.find((agent) => agent.name.toLowerCase() === name.trim().toLowerCase());
  const hooks = addsHooks ? ('command' as const) : undefined;
  const request = {
    client,
    agent: name.trim(),
    move,
    hooks,
    ...(!existing && { profile: profileOf(choice) }),
  };
  const isValid = agents !== undefined && nameProblem(name) === undefined;
  const query = useQuery(
    trpc.connect.plan.queryOptions(request, {
      enabled: isValid,
      gcTime: 0,
      placeholderData: keepPreviousData,
    }),
  );
  const write = useMutation(
    trpc.connect.write.mutationOptions({ onSuccess: () => setMove([]), onError: () => void query.refetch() }),
  );
  const plan = query.error ? undefined : query.data;
  const isDone = plan?.changes === false;

  return (
    <>
      {isDone ? (
        <ConnectedNotice status={status} agent={plan.agent} done={write.data} onLeave={onDone} />
      ) : (
        <StatusNotice status={status} />
      )}
      {(isDone ? (write.data ?? plan) : undefined)?.hooks?.stepsLeft.map((step) => (
        <Notice key={step} tone="warn" title="One step is left">
          <SafeText text={step} />
        </Notice>
      ))}
      {write.data?.moved.map((moved) => (
        <MovedNotice key={moved.entry} moved={moved} onLeave={onDone} />
      ))}
      {(status.state !== 'connected' || (choice.name !== undefined && !isDone)) &&
        status.state !== 'unreadable' && (
          <ProfileFields name={name} choice={choice} onChange={setChoice} existing={existing} />
        )}
      {status.state !== 'unreadable' && (
        <HooksChoice
          status={status.hooks}
          isKept={plan?.hooks?.installed === true}
          checked={addsHooks}
          onChange={setAddsHooks}
        />
      )}
      <LoadFailure query={query} />
      {plan && <OwnServers servers={plan.servers} move={move} onChange={setMove} />}
      {plan && <FileDiff path={plan.path} diff={plan.diff} />}
      {plan?.hooks && <FileDiff path={plan.hooks.path} diff={plan.hooks.diff} />}
      {plan?.hooks?.policy && <FileDiff {...plan.hooks.policy} />}
      <div className="sticky -bottom-5 mt-auto -mb-5 flex flex-col gap-3 bg-raised pt-2 pb-5">
        {write.error && (
          <Notice tone="danger">
            <SafeText text={write.error.message} />
          </Notice>
        )}
        <div className="flex gap-2">
          {onByHand && (
            <Button variant="ghost" onClick={onByHand}>
              Set up manually
            </Button>
          )}
          <span className="flex-1" />
          {status.canUndo && <Button onClick={() => setUndoing(true)}>Disconnect…</Button>}
          <Button
            variant="primary"
            busy={write.isPending || (isValid && query.isPlaceholderData)}
            disabled={!plan || !isValid}
            onClick={() => (isDone ? onDone() : plan && write.mutate({ ...request, basis: plan.basis }))}
          >
            {isDone
              ? 'Done'
              : status.state === 'connected'
                ? 'Change its config'
                : `Connect ${CLIENT_NAMES[client]}`}
          </Button>
        </div>
      </div>
      {undoing && (
        <UndoDialog
          client={client}
          onClose={() => setUndoing(false)}
          onUndone={() => {
            setUndoing(false);
            setAddsHooks(false);
            write.reset();
          }}
        />
      )}
    </>
  );
}

interface ConnectedNoticeProps {
  status: ClientStatus;
  agent: string;
  done: Connected | undefined;
  onLeave: () => void;
}

function ConnectedNotice({ status: { client, path }, agent, done, onLeave }: ConnectedNoticeProps) {
  const name = CLIENT_NAMES[client];
  return (
    <Notice
      tone="ok"
      title={`${name} is connected as ${agent}`}
      action={
        <a className="link" href={agentHref(agent)} onClick={onLeave}>
          See its profile
        </a>
      }
    >
      <p>
        {done ? `Restart ${name} to use it. ` : ''}It starts Gatehouse if needed, and its config holds no
        token.
      </p>
      <SafeText text={done?.backup ? `Backup: ${done.backup}` : path} className="font-mono text-xs" />
      {done?.hooksBackup && (
        <SafeText text={`Backup: ${done.hooksBackup}`} className="block font-mono text-xs" />
      )}
    </Notice>
  );
}

function StatusNotice({ status: { client, installed, state, problem } }: { status: ClientStatus }) {
  if (!installed)
    return <Notice>{CLIENT_NAMES[client]} was not found. You can write its config ahead of time.</Notice>;
  if (state === 'by-hand')
    return (
      <Notice>Its config holds a token. Connecting replaces that entry with one that needs none.</Notice>
    );
  return (
    state === 'broken' && (
      <Notice tone="warn">
        <SafeText text={`${problem} Connecting repairs that.`} />
      </Notice>
    )
  );
}
