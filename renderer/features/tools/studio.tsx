import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { diffFields } from '#shared/field-diff.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import type { Draft } from './draft/use-draft.ts';
import type { CodeEditorHandle } from './editor/code-editor.tsx';
import { CodePane } from './editor/code-pane.tsx';
import type { FormProps } from './forms/form-props.ts';
import { problemAt } from './forms/shown-problems.ts';
import { Inspector, type InspectorTab } from './inspector.tsx';
import { ReviewDialog } from './module/review-dialog.tsx';
import { sourceOf, useReading } from './module/use-reading.ts';
import { BeforeRunDialog } from './run/before-run-dialog.tsx';
import { RunPanel } from './run/run-panel.tsx';
import { useBench, type Bench } from './run/use-bench.ts';
import { isOffline } from './run/use-trials.ts';
import { StudioHeader } from './studio-header.tsx';
import { AgentNotice, DraftNotice, WithheldNotice } from './studio-notices.tsx';
import { TextFindings } from './text-findings.tsx';

/** One tool: its code, the forms beside it, and its runs below. */
export function Studio({ draft }: { draft: Draft }) {
  const { tool, detail, edit } = draft;
  const [tab, setTab] = useState<InspectorTab>('definition');
  const bench = useBench(draft, setTab);
  const { trials } = bench;
  const { held } = trials;
  const editor = useRef<CodeEditorHandle>(null);
  const runButton = useRef<HTMLButtonElement>(null);
  useRunShortcut(() => bench.run(tool));

  const mistake = useReading(draft);
  const [file, setFile] = useState<string>();

  function goTo(line: number, column?: number, inFile?: string): void {
    flushSync(() => setFile(inFile));
    editor.current?.goTo(line, column);
  }

  const readOnly = detail?.builtIn === true;
  const form: FormProps = { tool, edit, readOnly, problemAt: (field) => problemAt(bench.problems, field) };
  const upToDate = diffFields(detail?.published, tool).length === 0;
  const publish = () => bench.publish(tool);

  return (
    <>
      <StudioHeader
        draft={draft}
        upToDate={upToDate}
        publishing={trials.running === 'publish'}
        onPublish={publish}
      />
      {detail && <WithheldNotice detail={detail} />}
      {detail?.draftedBy !== undefined && <AgentNotice agent={detail.draftedBy} />}
      <StudioPanes
        code={
          <CodePane
            {...form}
            error={errorIn(tool, bench)}
            mistake={mistake}
            picked={file}
            onPick={setFile}
            onGoTo={goTo}
            editorRef={editor}
            onLeave={() => runButton.current?.focus()}
          />
        }
        runs={<RunPanel draft={draft} bench={bench} runButtonRef={runButton} onGoTo={goTo} />}
        forms={<Inspector tab={tab} onTab={setTab} form={form} draft={draft} bench={bench} />}
      />
      {/* Below the panes, so that the first keystroke does not move the line that is being typed. */}
      {!upToDate && <DraftNotice draft={draft} onPublish={publish} />}
      {held?.over === 'review' && (
        <ReviewDialog
          toolKey={held.key}
          agent={detail?.draftedBy ?? 'an agent'}
          trial={held.trial}
          onAgreed={() => trials.resume({ ...held.trial, isReviewed: true })}
          onClose={trials.drop}
        />
      )}
      {held?.over === 'warnings' && (
        <BeforePublishDialog
          tool={held.trial.tool}
          onAgreed={() => trials.resume({ kind: 'publish', tool: held.trial.tool, warningsRead: true })}
          onClose={trials.drop}
        />
      )}
      {held?.over === 'effects' && (
        <BeforeRunDialog
          toolKey={held.key}
          tool={held.trial.tool}
          builtIn={readOnly}
          isOffline={isOffline(held.trial)}
          onAgreed={() => trials.resume(held.trial)}
          onClose={trials.drop}
        />
      )}
    </>
  );
}

/** The error of the run on show, as long as its line still means the same. */
function errorIn(tool: ToolDefinition, { panel, trials: { lastRun, lastPass } }: Bench) {
  const failedCase = lastPass?.cases.find(({ failure }) => failure !== null);
  const [ran, report] =
    panel === 'pass' ? [lastPass?.tool, failedCase?.run.report] : [lastRun?.tool, lastRun?.run.report];
  return ran?.code === tool.code && sourceOf(ran) === sourceOf(tool) && report?.ok === false
    ? report.error
    : undefined;
}

function useRunShortcut(run: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    if (document.querySelector('[role=dialog][data-state], [role=alertdialog]')) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) run();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    // Ahead of the code editor, which would add a line.
    addEventListener('keydown', listener, { capture: true });
    return () => removeEventListener('keydown', listener, { capture: true });
  }, []);
}

interface BeforePublishDialogProps {
  tool: ToolDefinition;
  onAgreed: () => void;
  onClose: () => void;
}

/** The explicit approval that a warning needs: the text may have come from a file. */
function BeforePublishDialog({ tool, onAgreed, onClose }: BeforePublishDialogProps) {
  return (
    <Dialog
      title="Publish with a warning?"
      description="A model will read this text and may act on it."
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" onClick={onAgreed}>
            Publish anyway
          </Button>
        </>
      }
    >
      <ScrollArea label="Warnings" className="flex max-h-[58vh] flex-col gap-3">
        <TextFindings tool={tool} />
      </ScrollArea>
    </Dialog>
  );
}

const DIVIDER = 'bg-line outline-offset-0 data-[separator=active]:bg-mark data-[separator=hover]:bg-mark';

/** The studio's three panes. The author drags the lines between them, and the sizes are kept. */
function StudioPanes({ code, runs, forms }: Record<'code' | 'runs' | 'forms', ReactNode>) {
  const columns = useDefaultLayout({ id: 'studio-columns', onlySaveAfterUserInteractions: true });
  const rows = useDefaultLayout({ id: 'studio-rows', onlySaveAfterUserInteractions: true });
  return (
    <Group
      className="min-h-0 flex-1"
      defaultLayout={columns.defaultLayout}
      onLayoutChanged={columns.onLayoutChanged}
    >
      <Panel id="studio-bench" minSize={400}>
        <Group
          orientation="vertical"
          defaultLayout={rows.defaultLayout}
          onLayoutChanged={rows.onLayoutChanged}
        >
          <Panel id="studio-code" defaultSize="54%" minSize={120}>
            {code}
          </Panel>
          <Separator aria-label="Height of the code" className={`h-px ${DIVIDER}`} />
          <Panel id="studio-runs" minSize={120}>
            {runs}
          </Panel>
        </Group>
      </Panel>
      <Separator aria-label="Width of the code" className={`w-px ${DIVIDER}`} />
      <Panel id="studio-forms" defaultSize={336} minSize={320} groupResizeBehavior="preserve-pixel-size">
        {forms}
      </Panel>
    </Group>
  );
}
