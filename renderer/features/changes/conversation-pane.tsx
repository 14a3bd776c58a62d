import { useQuery } from '@tanstack/react-query';
import { FileClock, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { ChangedFile, ChangeView } from '#shared/change-views.ts';
import { countOf } from '#shared/count.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Facts } from '../../ui/facts.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { describeMoment } from '../../ui/time.ts';
import { Checkbox } from '../../ui/toggles.tsx';
import { PrincipalName } from '../agents/principal-name.tsx';
import { changeHref } from './addresses.ts';
import { canUndo, shortPathOf } from './change-words.ts';
import { FileKind, Paths, UndoFile } from './file-parts.tsx';
import { LongList } from './long-list.tsx';
import { UndoReport, useUndo, type Undo } from './undo.tsx';

/** A file over a whole conversation. */
type FileTotal = ChangedFile & { calls: number; lastChange: string };

export function ConversationPane({ conversation }: { conversation: string }) {
  const query = useQuery(trpc.changes.list.queryOptions({ conversation }));
  const undo = useUndo({ conversation });
  const [isAsking, setIsAsking] = useState(false);
  const changes = query.data;
  if (!changes) return <LoadFailure query={query} className="m-3" />;
  const [last, first] = [changes[0], changes.at(-1)];
  if (!last || !first)
    return <EmptyState icon={FileClock} title="No changes of this conversation are kept" />;

  const folders = [...new Set(changes.flatMap((change) => change.folders))];
  const [files, lateFiles] = [totalsOf(changes, 'files'), totalsOf(changes, 'lateFiles')];
  return (
    <section aria-label="Details" className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2.5 border-b pr-2 pl-5">
        <h2 className="mr-auto truncate font-semibold">
          <span className="font-normal text-soft">Conversation of</span>{' '}
          <PrincipalName agent={last.agent} subject={null} />
        </h2>
        {canUndo(files) ? (
          <Button
            icon={Undo2}
            busy={undo.isBusyWith() || undo.isBusyWith(undefined, true)}
            onClick={() => setIsAsking(true)}
          >
            Undo all…
          </Button>
        ) : (
          files.length > 0 && <Badge className="mr-3">Undone</Badge>
        )}
      </div>
      {undo.result && <UndoReport result={undo.result} folders={folders} />}
      <ScrollArea label="The conversation" className="flex flex-1 flex-col gap-4 px-5 py-4">
        <Facts
          facts={{
            'First change': describeMoment(first.at),
            'Last change': describeMoment(last.at),
            [folders.length > 1 ? 'Folders' : 'Folder']: <Paths paths={folders} />,
          }}
        />
        {files.length > 0 && (
          <Section title={`${countOf(files.length, 'file')}, changed by ${countOf(changes.length, 'call')}`}>
            <Totals label="Files" files={files} folders={folders} undo={undo} />
          </Section>
        )}
        {lateFiles.length > 0 && (
          <Section title={countOf(lateFiles.length, 'late file')}>
            <p className="mb-2 text-soft">These changed just after a call, and may be your own work.</p>
            <Totals isLate label="Late files" files={lateFiles} folders={folders} undo={undo} />
          </Section>
        )}
      </ScrollArea>
      {isAsking && (
        <UndoAllDialog files={files} lateFiles={lateFiles} undo={undo} onClose={() => setIsAsking(false)} />
      )}
    </section>
  );
}

function totalsOf(changes: ChangeView[], which: 'files' | 'lateFiles'): FileTotal[] {
  const totals = new Map<string, FileTotal>();
  for (const { id, [which]: files } of changes.toReversed())
    for (const file of files) {
      const before = totals.get(file.path);
      const stays = before?.change === 'added' ? 'added' : 'modified';
      totals.set(file.path, {
        ...file,
        change: !before || file.change === 'deleted' ? file.change : stays,
        isUndone: file.isUndone && (before?.isUndone ?? true),
        calls: (before?.calls ?? 0) + 1,
        lastChange: id,
      });
    }
  return [...totals.values()].toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

interface TotalsProps {
  label: string;
  files: FileTotal[];
  folders: string[];
  isLate?: boolean;
  undo: Undo;
}

function Totals({ label, files, folders, isLate, undo }: TotalsProps) {
  return (
    <LongList label={label} items={files} className="divide-y rounded-lg border">
      {(file) => {
        const name = shortPathOf(file.path, folders);
        return (
          <li key={file.path} className="flex items-center gap-2 py-1 pr-1 pl-3">
            <a href={changeHref(file.lastChange)} className="link min-w-0 font-mono text-xs wrap-anywhere">
              <SafeText text={name} />
            </a>
            <FileKind file={file} />
            <span className="mr-auto shrink-0 text-xs text-faint">
              {file.calls > 1 && `${file.calls} calls`}
            </span>
            <UndoFile file={file} name={name} isLate={isLate} undo={undo} />
          </li>
        );
      }}
    </LongList>
  );
}

interface UndoAllProps {
  files: ChangedFile[];
  lateFiles: ChangedFile[];
  undo: Undo;
  onClose: () => void;
}

function UndoAllDialog({ files, lateFiles, undo, onClose }: UndoAllProps) {
  const [includesLate, setIncludesLate] = useState(false);
  const [count = 0, late = 0] = [files, lateFiles].map(
    (some) => some.filter(({ isUndone }) => !isUndone).length,
  );
  return (
    <ConfirmDialog
      title="Undo the whole conversation?"
      description={`This takes back its changes to ${countOf(count, 'file')}. Later edits by you or another agent are kept, and you can undo this undo.`}
      action="Undo all"
      onClose={onClose}
      onConfirm={() => {
        undo.run(undefined, includesLate);
        onClose();
      }}
    >
      {late > 0 && (
        <Checkbox
          label={`Also undo ${countOf(late, 'late file')}`}
          hint="A late file changed just after a call, and may be your own work."
          checked={includesLate}
          onChange={setIncludesLate}
        />
      )}
    </ConfirmDialog>
  );
}
