import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useDeferredValue } from 'react';
import { countOf } from '#shared/count.ts';
import { api, trpc } from '../../api/client.ts';
import { createUnsaved } from '../../api/unsaved.ts';
import type { Tone } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { toast } from '../../ui/toast.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { VerdictBadge } from './rule-parts.tsx';

const MOST_SHOWN = 50;

interface Edit {
  text: string;
  /** The text that it started from. */
  basis: string;
}

export const useRulesEdit = createUnsaved<{ edit: Edit | null }>('rules', { edit: null });

export function RulesEditor({ edit: { text, basis } }: { edit: Edit }) {
  const close = () => useRulesEdit.setState({ edit: null });
  const { data: checked, error } = useQuery(
    trpc.rules.check.queryOptions(
      { text: useDeferredValue(text) },
      { placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const replay = useMutation({ mutationFn: (tried: string) => api.rules.replay.query({ text: tried }) });
  const apply = useMutation(
    trpc.rules.replace.mutationOptions({
      onSuccess({ rules }) {
        toast.done(`Applied ${countOf(rules, 'rule')}.`);
        close();
      },
    }),
  );
  const replayed = replay.variables === text ? replay.data : undefined;
  const mistakes = error
    ? [error.message]
    : (checked?.mistakes.map(({ line, message }) => `Line ${line}: ${message}`) ?? []);

  return (
    <div className="flex max-w-3xl flex-col gap-3 p-4">
      <div className="control flex max-h-[55vh] items-start overflow-auto p-0! font-mono text-xs/5">
        <pre
          aria-hidden
          className="sticky left-0 min-w-9 bg-sunken px-2 py-1 text-right text-faint select-none"
        >
          {text
            .split('\n')
            .map((_, index) => index + 1)
            .join('\n')}
        </pre>
        <textarea
          aria-label="Rules, as YAML"
          wrap="off"
          spellCheck={false}
          value={text}
          onChange={(event) => useRulesEdit.setState({ edit: { basis, text: event.target.value } })}
          className="field-sizing-content min-h-40 shrink-0 grow resize-none px-2 py-1 outline-none"
        />
      </div>
      <Lines tone="danger" title="Fix these first" lines={mistakes} />
      <Lines tone="warn" title="This allows more than before" lines={checked?.widenings} />
      <Lines tone="neutral" title="No tool here matches" lines={checked?.unknownTools} />
      <div className="flex justify-end gap-2">
        <Button
          className="mr-auto"
          disabled={mistakes.length > 0}
          busy={replay.isPending}
          onClick={() => replay.mutate(text)}
        >
          Try on the log
        </Button>
        <Button onClick={close}>Cancel</Button>
        <Button
          variant="primary"
          disabled={mistakes.length > 0}
          busy={apply.isPending}
          onClick={() => apply.mutate({ text, basis })}
        >
          Apply
        </Button>
      </div>
      {replayed && (
        <section aria-label="Replay">
          <p role="status" className="mb-1.5 text-soft">
            {replayed.changed} of {countOf(replayed.calls, 'call')} in the last 30 days would have been
            decided differently.
          </p>
          <ul className="divide-y rounded-lg border empty:hidden">
            {replayed.changes
              .slice(0, MOST_SHOWN)
              .map(({ callId, at, agent, tool, host, before, after, rule }) => (
                <li key={`${callId} ${host}`} className="flex items-center gap-2 px-3 py-1.5 text-xs">
                  <a className="link mr-auto min-w-0 truncate font-mono" href={activityHref({ callId })}>
                    <SafeText text={`${agent}: ${tool}${host === null ? '' : ` to ${host}`}`} />
                  </a>
                  <RelativeTime at={at} className="text-faint" />
                  <VerdictBadge verdict={before} /> becomes <VerdictBadge verdict={after} />
                  <span className="w-40 truncate font-mono text-faint">{rule}</span>
                </li>
              ))}
          </ul>
        </section>
      )}
    </div>
  );
}

function Lines({ tone, title, lines = [] }: { tone: Tone; title: string; lines: string[] | undefined }) {
  if (lines.length === 0) return null;
  return (
    <Notice tone={tone} title={title}>
      <SafeText text={lines.slice(0, MOST_SHOWN).join('\n')} className="whitespace-pre-wrap" />
    </Notice>
  );
}
