import { useQuery } from '@tanstack/react-query';
import { ChevronRight, Undo2 } from 'lucide-react';
import { Collapsible } from 'radix-ui';
import { useState } from 'react';
import { type ChangeDetail, type FileDiff } from '#shared/change-views.ts';
import { countOf } from '#shared/count.ts';
import { trpc } from '../../api/client.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Facts } from '../../ui/facts.tsx';
import { DiffLines } from '../../ui/file-diff.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { describeMoment } from '../../ui/time.ts';
import { ValueViewer } from '../../ui/value-viewer.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { PrincipalName } from '../agents/principal-name.tsx';
import { conversationHref } from './addresses.ts';
import { canUndo, isUndo, shortPathOf } from './change-words.ts';
import { FileKind, Paths, UndoFile } from './file-parts.tsx';
import { LongList } from './long-list.tsx';
import { UndoReport, useUndo, type Undo } from './undo.tsx';

const MOST_OPEN = 8;

/** What one call, or one undo, changed. */
export function ChangePane({ id }: { id: string }) {
  const query = useQuery(trpc.changes.show.queryOptions({ id }));
  const undo = useUndo({ id });
  const change = query.data;
  if (!change) return <LoadFailure query={query} className="m-3" />;
  const { agent, tool, at, callId, conversation, folders, files, lateFiles, leftOut } = change;
  return (
    <section aria-label="Details" className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2.5 border-b pr-2 pl-5">
        <h2 className="mr-auto truncate font-semibold">
          {isUndo(change) ? 'Undo' : <SafeText text={tool} className="font-mono text-[0.95em]" />}
        </h2>
        {canUndo(files) ? (
          <Button icon={Undo2} busy={undo.isBusyWith()} onClick={() => undo.run()}>
            {isUndo(change) ? 'Undo this undo' : 'Undo this call'}
          </Button>
        ) : (
          files.length > 0 && <Badge className="mr-3">Undone</Badge>
        )}
      </div>
      {undo.result && <UndoReport result={undo.result} folders={folders} />}
      <ScrollArea label="The change" className="flex flex-1 flex-col gap-4 px-5 py-4">
        <Facts
          facts={{
            Time: describeMoment(at),
            [isUndo(change) ? 'Changes of' : 'Agent']: <PrincipalName agent={agent} subject={null} />,
            [folders.length > 1 ? 'Folders' : 'Folder']: <Paths paths={folders} />,
            'See also': callId !== null && conversation !== null && (
              <>
                <a className="link" href={conversationHref(conversation)}>
                  The whole conversation
                </a>
                {' · '}
                <a className="link" href={activityHref({ callId })}>
                  The call in Activity
                </a>
              </>
            ),
          }}
        />
        {files.length > 0 && (
          <Section title={countOf(files.length, 'file')}>
            <Files label="Files" change={change} isLate={false} undo={undo} />
          </Section>
        )}
        {lateFiles.length > 0 && (
          <Section
            title={countOf(lateFiles.length, 'late file')}
            actions={
              canUndo(lateFiles) && (
                <Button
                  size="sm"
                  busy={undo.isBusyWith(undefined, true)}
                  onClick={() => undo.run(undefined, true)}
                >
                  Undo the call and its late files
                </Button>
              )
            }
          >
            <p className="mb-2 text-soft">
              These changed after the call had answered. They may be your own work, so “Undo this call” leaves
              them as they are.
            </p>
            <Files label="Late files" change={change} isLate undo={undo} />
          </Section>
        )}
        {callId !== null && <CallArguments callId={callId} />}
        {leftOut.length > 0 && (
          <Section title="Not in snapshots">
            <p className="mb-1 text-soft">Changes in these are not shown, and cannot be undone.</p>
            <LongList label="Not in snapshots" items={leftOut} className="font-mono text-xs/5 wrap-anywhere">
              {(path) => (
                <li key={path}>
                  <SafeText text={shortPathOf(path, folders)} />
                </li>
              )}
            </LongList>
          </Section>
        )}
      </ScrollArea>
    </section>
  );
}

/** A tool's name alone, such as `Bash`, does not say what was run. */
function CallArguments({ callId }: { callId: string }) {
  const { data } = useQuery({
    ...trpc.audit.search.queryOptions({ filter: { callId, types: ['call'] }, limit: 1 }),
    // The row is written once, when the call ends.
    enabled: ({ state }) => !state.data?.rows.length,
  });
  const [call] = data?.rows ?? [];
  return (
    call?.type === 'call' && (
      <Section title="The call’s arguments">
        <ValueViewer value={call.arguments} />
      </Section>
    )
  );
}

interface FilesProps {
  label: string;
  change: ChangeDetail;
  isLate: boolean;
  undo: Undo;
}

function Files({ label, change, isLate, undo }: FilesProps) {
  const files = change.diffs.filter((file) => file.isLate === isLate);
  return (
    <LongList label={label} items={files} className="flex flex-col gap-2">
      {(file, index) => (
        <FileCard key={file.path} change={change} file={file} startsOpen={index < MOST_OPEN} undo={undo} />
      )}
    </LongList>
  );
}

interface FileCardProps {
  change: ChangeDetail;
  file: FileDiff;
  startsOpen: boolean;
  undo: Undo;
}

function FileCard({ change: { id, folders }, file, startsOpen, undo }: FileCardProps) {
  const [isOpen, setIsOpen] = useState(startsOpen);
  // A large change comes without its later diffs.
  const alone = useQuery(
    trpc.changes.show.queryOptions({ id, file: file.path }, { enabled: isOpen && !startsOpen }),
  );
  const { diff } =
    alone.data?.diffs.find(({ path, isLate }) => path === file.path && isLate === file.isLate) ?? file;
  const name = shortPathOf(file.path, folders);
  return (
    <Collapsible.Root asChild open={isOpen} onOpenChange={setIsOpen}>
      <li className="overflow-hidden rounded-lg border">
        <div className="flex items-center gap-2 p-1">
          <Collapsible.Trigger className="group flex min-h-6 min-w-0 flex-1 items-center gap-1.5 rounded-sm px-1 text-left">
            <ChevronRight className="shrink-0 text-faint transition-transform group-aria-expanded:rotate-90" />
            <SafeText text={name} className="font-mono text-xs wrap-anywhere" />
            <FileKind file={file} />
          </Collapsible.Trigger>
          <UndoFile file={file} name={name} isLate={file.isLate} undo={undo} />
        </div>
        <Collapsible.Content className="border-t bg-sunken">
          {file.git === undefined ? (
            <DiffLines diff={diff.replace(/^--- [^\n]*\n\+\+\+ [^\n]*\n/, '').replace(/\n$/, '')} />
          ) : (
            <SafeText text={file.git} className="block px-2 py-1 text-xs/5 wrap-anywhere" />
          )}
        </Collapsible.Content>
      </li>
    </Collapsible.Root>
  );
}
