import { useMutation } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { UndoResult } from '#shared/change-views.ts';
import { countOf } from '#shared/count.ts';
import { trpc } from '../../api/client.ts';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { changeHref } from './addresses.ts';
import { shortPathOf } from './change-words.ts';
import { LongList } from './long-list.tsx';

/** One undo at a time, of a change or a conversation, or of one of its files. */
export function useUndo(of: { id: string } | { conversation: string }) {
  const undo = useMutation(trpc.changes.undo.mutationOptions());
  return {
    result: undo.data,
    isBusyWith: (file?: string, late = false) =>
      undo.isPending && undo.variables.file === file && undo.variables.late === late,
    run(file?: string, late = false) {
      if (!undo.isPending) undo.mutate({ ...of, file, late });
    },
  };
}

export type Undo = ReturnType<typeof useUndo>;

function describeDone({ restored, removed }: UndoResult): string {
  const putBack = restored.length - removed.length;
  if (putBack === 0)
    return removed.length > 0 ? `Removed ${countOf(removed.length, 'file')}` : 'Nothing was undone';
  return `Restored ${countOf(putBack, 'file')}${removed.length > 0 ? ` and removed ${removed.length}` : ''}`;
}

export function UndoReport({ result, folders }: { result: UndoResult; folders: string[] }) {
  const { id, conflicts } = result;
  // The button that had the focus is gone once there is nothing left for it to undo.
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.focus(), []);
  const done = describeDone(result);
  return (
    <div
      ref={box}
      role="group"
      aria-label="Result of the undo"
      tabIndex={-1}
      className="border-b px-5 py-3 outline-none"
    >
      <Notice
        tone={conflicts.length > 0 ? 'warn' : 'ok'}
        title={
          conflicts.length > 0 ? `${done}. ${countOf(conflicts.length, 'file')} could not be undone:` : done
        }
        action={
          id !== null && (
            <a href={changeHref(id)} className="link text-xs">
              Show this undo
            </a>
          )
        }
      >
        {conflicts.length > 0 && (
          <ScrollArea label="Conflicts" className="max-h-40">
            <LongList label="Files left as they are" items={conflicts}>
              {({ path, reason }) => (
                <li key={path}>
                  <SafeText text={shortPathOf(path, folders)} className="font-mono text-xs text-ink" />:{' '}
                  <SafeText text={reason} />
                </li>
              )}
            </LongList>
          </ScrollArea>
        )}
      </Notice>
    </div>
  );
}
