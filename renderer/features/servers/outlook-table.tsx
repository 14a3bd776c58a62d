import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { LetThroughDialog } from './let-through-dialog.tsx';
import { OutlookRows } from './outlook-rows.tsx';
import { outlookOf } from './outlook.ts';
import { AdjustDialog } from './review/adjust-dialog.tsx';
import { hasVerdict, isReadOnItsWord, isWaiting } from './review/items.ts';
import { showServer } from './server-queries.ts';
import { SWITCH_WORDS } from './switches.ts';
import { useHighestCap } from './use-highest-cap.ts';

/** What will work, what will ask and what the cap hides, with the fix beside each. */
export function OutlookTable({ server }: { server: ServerView }) {
  const cap = useHighestCap();
  const [adjusting, setAdjusting] = useState<string>();
  const [asking, setAsking] = useState<'trustContent' | 'vouched'>();
  const [lettingThrough, setLettingThrough] = useState(false);
  const update = useMutation(trpc.servers.update.mutationOptions({ onSuccess: showServer }));

  const tools = server.tools.filter((tool) => tool.state !== 'REVOKED' && !hasVerdict(tool, 'block'));
  const outlook = outlookOf(tools, cap);
  const adjusted = server.tools.find(({ name }) => name === adjusting);
  const floor = outlook.hidden.flatMap(({ reasons }) => reasons).find(({ mark }) => mark === 'floor');
  const agents = new Set(
    tools.flatMap(({ reach }) => reach.flatMap(({ agent, obstacle }) => (obstacle ? [] : [agent]))),
  );
  const leftOut = server.tools.length - tools.length;

  const onItsWord = outlook.works
    .filter((tool) => isWaiting(tool) && isReadOnItsWord(tool))
    .map(({ name }) => name);

  const fixes = {
    works: onItsWord.length > 0 && (
      <SafeText
        text={`A read on the server's word alone: ${onItsWord.join(', ')}. Pick a tool to correct it.`}
      />
    ),
    guarded: tools.some(({ labels, choices }) => labels.includes('untrusted') && !choices.labels) && (
      <>
        If no stranger can write what this server returns,{' '}
        <Fix onClick={() => setAsking('trustContent')}>trust its content</Fix>.
      </>
    ),
    asks: 'Pick a tool to change that.',
    hidden: floor ? (
      <>
        <SafeText text={`${floor.text}. ${floor.remedy}.`} />{' '}
        {server.level === 'L5' && <Fix onClick={() => setAsking('vouched')}>Vouch for it</Fix>}
      </>
    ) : (
      <>
        <Fix onClick={() => setLettingThrough(true)}>Let some through</Fix>, or pick a tool to correct a wrong
        effect.
      </>
    ),
  };

  return (
    <div className="flex flex-col gap-3">
      <OutlookRows outlook={outlook} cap={cap} fixes={fixes} onPick={({ name }) => setAdjusting(name)} />
      {agents.size === 0 && outlook.hidden.length < tools.length ? (
        <Notice tone="warn">
          No agent's tools include this server. <Fix onClick={openConnectDialog}>Connect a client</Fix> to
          make one that gets them.
        </Notice>
      ) : (
        <p className="text-xs text-faint empty:hidden">
          {agents.size > 0 && (
            <SafeText text={`Agents that get what you accept: ${[...agents].join(', ')}. `} />
          )}
          {leftOut > 0 && `Not counted: ${leftOut} rejected or blocked.`}
        </p>
      )}
      {adjusted && <AdjustDialog server={server} tool={adjusted} onClose={() => setAdjusting(undefined)} />}
      {lettingThrough && (
        <LetThroughDialog
          server={server.name}
          hidden={outlook.hidden}
          onClose={() => setLettingThrough(false)}
        />
      )}
      {asking && (
        <ConfirmDialog
          title={`${SWITCH_WORDS[asking].label}?`}
          description={SWITCH_WORDS[asking].hint}
          action={SWITCH_WORDS[asking].label}
          busy={update.isPending}
          onClose={() => setAsking(undefined)}
          onConfirm={() =>
            update.mutate(
              { config: { ...server.config, [asking]: true }, basis: server.config },
              { onSuccess: () => setAsking(undefined) },
            )
          }
        />
      )}
    </div>
  );
}

function Fix({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <button type="button" className="link text-ink" onClick={onClick}>
      {children}
    </button>
  );
}
