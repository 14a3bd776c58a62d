import { ArrowDown, LoaderCircle } from 'lucide-react';
import { memo, useEffect, useRef, useState, type ReactNode } from 'react';
import type { ChatEntry, ChatStep } from '#shared/playground.ts';
import { Button } from '../../ui/button.tsx';
import { Fold } from '../../ui/fold.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { CallCard } from './call-card.tsx';
import { useQuestionOf } from './inline-approval.tsx';
import { ModelText } from './model-text.tsx';
import type { OpenChat } from './use-chat.ts';

const NEAR_END_PX = 40;
const TONES = { failure: 'danger', limit: 'warn', stop: 'neutral' } as const;

/** Its children stand in for a chat with no message yet. */
export function Transcript({ chat, children }: { chat: OpenChat; children: ReactNode }) {
  const { id, entries, replying, send } = chat;
  const { area, content, following, follow, onScroll } = useFollowing();
  useEffect(() => {
    if (send.submittedAt > 0) follow(true);
  }, [send.submittedAt, follow]);
  const isAsked = useQuestionOf(id) !== undefined;
  const last = entries?.at(-1);
  const inCall = last?.kind === 'step' && last.calls.some(({ end }) => !end);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <div
        ref={area}
        role="log"
        aria-label="Conversation"
        // A screen reader then reads a reply once, and not piece by piece.
        aria-busy={replying && !inCall}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- so that the keyboard can scroll it
        tabIndex={0}
        onScroll={onScroll}
        className="relative min-h-0 flex-1 overflow-y-auto -outline-offset-2"
      >
        <div ref={content} className="mx-auto flex min-h-full max-w-3xl flex-col gap-3 p-5">
          {entries?.length === 0 && children}
          {entries?.map((entry, index) => (
            <Entry
              key={index}
              chatId={id}
              entry={entry}
              onRetry={entry === last && !replying ? () => send.mutate(undefined) : undefined}
            />
          ))}
          {replying && !inCall && (
            <LoaderCircle role="img" aria-label="The model is replying" className="animate-spin text-faint" />
          )}
        </div>
      </div>
      {!following && (
        <Button
          icon={ArrowDown}
          className="absolute bottom-3 self-center rounded-full!"
          onClick={() => follow(true)}
        >
          {isAsked ? 'A call needs your approval' : 'Latest'}
        </Button>
      )}
    </div>
  );
}

/** Keeps the end in view as it grows, until the person scrolls up to read. */
function useFollowing() {
  const area = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const [following, follow] = useState(true);

  useEffect(() => {
    const observer = new ResizeObserver(() => area.current?.scrollTo({ top: area.current.scrollHeight }));
    for (const element of [area.current, content.current])
      if (following && element) observer.observe(element);
    return () => observer.disconnect();
  }, [following]);

  function onScroll({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: Element;
  }) {
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PX) follow(true);
    else if (scrollTop < lastTop.current) follow(false);
    lastTop.current = scrollTop;
  }

  return { area, content, following, follow, onScroll };
}

interface EntryProps {
  chatId: string;
  entry: ChatEntry;
  onRetry: (() => void) | undefined;
}

const Entry = memo(function Entry({ chatId, entry, onRetry }: EntryProps) {
  if (entry.kind === 'step') return <Step chatId={chatId} step={entry} />;
  if (entry.kind === 'user') {
    return (
      <p className="max-w-[85%] self-end rounded-xl bg-selected px-3.5 py-2 whitespace-pre-wrap wrap-anywhere not-first:mt-3">
        <span className="sr-only">You: </span>
        <SafeText text={entry.text} />
      </p>
    );
  }
  const retry = onRetry && (
    <Button size="sm" onClick={onRetry}>
      {entry.cause === 'limit' ? 'Continue' : 'Try again'}
    </Button>
  );
  return (
    <Notice tone={TONES[entry.cause]} action={retry}>
      <SafeText text={entry.text} />
    </Notice>
  );
});

function Step({
  chatId,
  step: { model, text, reasoning, calls, tokens },
}: {
  chatId: string;
  step: ChatStep;
}) {
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {reasoning.trim() !== '' && (
        <Fold title="Reasoning">
          <SafeText
            text={reasoning.trim()}
            className="block border-l-2 pl-3 whitespace-pre-wrap text-faint wrap-anywhere"
          />
        </Fold>
      )}
      {text.trim() !== '' && <ModelText text={text} />}
      {calls.map((call, index) => (
        <CallCard key={index} chatId={chatId} call={call} />
      ))}
      {tokens && (
        <p className="text-2xs text-faint tabular-nums">
          <SafeText text={model} /> · {tokens.input.toLocaleString()} tokens in,{' '}
          {tokens.output.toLocaleString()} out
        </p>
      )}
    </div>
  );
}
