import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { AboveCapDialog } from './above-cap-dialog.tsx';
import { OutlookRows } from './outlook-rows.tsx';
import { AdjustDialog } from './review/adjust-dialog.tsx';
import { hasVerdict, isUnverifiedRead, isWaiting } from './review/items.ts';
import { showServer } from './server-queries.ts';
import { SWITCH_WORDS } from './switches.ts';

/** Which tools run, need approval or are above the cap, with the fix beside each. */
export function OutlookTable({ server }: { server: ServerView }) {
  const [adjusting, setAdjusting] = useState<string>();
  const [asking, setAsking] = useState<'trustContent' | 'vouched'>();
  const [isAllowing, setIsAllowing] = useState(false);
  const update = useMutation(trpc.servers.update.mutationOptions({ onSuccess: showServer }));

  const tools = server.tools.filter((tool) => tool.state !== 'REVOKED' && !hasVerdict(tool, 'block'));
  const { works = [], hidden = [] } = Object.groupBy(tools, ({ outlook }) => outlook.group);
  const adjusted = server.tools.find(({ name }) => name === adjusting);
  const floor = hidden.flatMap(({ reasons }) => reasons).find(({ mark }) => mark === 'floor');
  const agents = new Set(
    tools.flatMap(({ reach }) => reach.flatMap(({ agent, obstacle }) => (obstacle ? [] : [agent]))),
  );
  const leftOut = server.tools.length - tools.length;

  const unverifiedReads = works
    .filter((tool) => isWaiting(tool) && isUnverifiedRead(tool))
    .map(({ name }) => name);

  const { enforced, wide, hosts } = server.sandbox;
  const aboutUnasked = [
    enforced &&
      !wide &&
      hosts.length === 0 &&
      'Their changes can be undone. A connection, or a change to a protected file, still needs approval.',
    unverifiedReads.length > 0 &&
      `The server says that these only read, which Gatehouse cannot verify: ${unverifiedReads.join(', ')}. Pick a tool to correct it.`,
  ].filter(Boolean);

  const fixes = {
    works: aboutUnasked.length > 0 && <SafeText text={aboutUnasked.join(' ')} />,
    guarded: tools.some(({ labels, choices }) => labels.includes('untrusted') && !choices.labels) && (
      <>
        If only people you trust can write what this server returns,{' '}
        <Fix onClick={() => setAsking('trustContent')}>trust its content</Fix>.
      </>
    ),
    asks: 'Pick a tool to adjust it.',
    hidden: floor ? (
      <>
        <SafeText text={`${floor.text}. ${floor.remedy}.`} />{' '}
        {server.level === 'L5' && <Fix onClick={() => setAsking('vouched')}>Mark as a known server</Fix>}
      </>
    ) : (
      <>
        <Fix onClick={() => setIsAllowing(true)}>Allow some above the cap</Fix>, or pick a tool to correct a
        wrong effect.
      </>
    ),
  };

  return (
    <div className="flex flex-col gap-3">
      <OutlookRows tools={tools} fixes={fixes} onPick={({ name }) => setAdjusting(name)} />
      {agents.size === 0 && hidden.length < tools.length ? (
        <Notice tone="warn">
          No agent has access to this server. <Fix onClick={openConnectDialog}>Connect a client</Fix> to
          create one that does.
        </Notice>
      ) : (
        <p className="text-xs text-faint empty:hidden">
          {agents.size > 0 && (
            <SafeText text={`Accepted tools are available to: ${[...agents].join(', ')}. `} />
          )}
          {leftOut > 0 && `Not counted: ${leftOut} rejected or blocked.`}
        </p>
      )}
      {adjusted && <AdjustDialog server={server} tool={adjusted} onClose={() => setAdjusting(undefined)} />}
      {isAllowing && (
        <AboveCapDialog server={server.name} hidden={hidden} onClose={() => setIsAllowing(false)} />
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
