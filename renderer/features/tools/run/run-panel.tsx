import { clsx } from 'clsx';
import { Play, Square } from 'lucide-react';
import type { ReactNode, Ref } from 'react';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Button } from '../../../ui/button.tsx';
import { Field } from '../../../ui/field.tsx';
import { Textarea } from '../../../ui/input.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Tabs } from '../../../ui/tabs.tsx';
import type { Draft } from '../draft/use-draft.ts';
import { ArgumentFields } from '../forms/argument-fields.tsx';
import { PassReport } from './pass-report.tsx';
import { RunResult } from './run-result.tsx';
import type { Bench } from './use-bench.ts';

interface RunPanelProps {
  draft: Draft;
  bench: Bench;
  onGoTo: (line: number, column?: number, file?: string) => void;
  runButtonRef: Ref<HTMLButtonElement>;
}

export function RunPanel({ draft: { tool, detail, edit }, bench, onGoTo, runButtonRef }: RunPanelProps) {
  const { trials, panel, typed } = bench;
  const editable = detail?.builtIn !== true;

  function actionsFor(again: (fixed: ToolDefinition) => void) {
    const onFix = ({ change }: { change: Partial<ToolDefinition['grants']> }) => {
      const grants = { ...tool.grants, ...change };
      edit({ grants });
      again({ ...tool, grants });
    };
    return { tool, onGoTo, onFix: editable ? onFix : undefined };
  }

  function content(): ReactNode {
    if (panel === 'arguments') return <ArgumentsTab tool={tool} bench={bench} />;
    const [firstProblem] = bench.stoppedBy;
    const failure = (trials.failure?.kind === 'run') === (panel === 'result') ? trials.failure : null;
    if (firstProblem || failure) {
      return (
        <Notice tone="danger" title={firstProblem ? 'Fix this first' : 'It did not finish'}>
          <SafeText text={firstProblem ?? failure?.message ?? ''} />
        </Notice>
      );
    }
    if (panel === 'pass') {
      if (!trials.lastPass)
        return (
          <Hint>The Local Pass runs the tool’s tests before it is published. The results show here.</Hint>
        );
      return <PassReport pass={trials.lastPass} detail={detail} {...actionsFor(bench.test)} />;
    }
    if (!trials.lastRun) {
      return (
        <Hint>
          Run it to see its result, its console, and all that it fetches, reads or writes. File changes go to
          a scratch folder.
        </Hint>
      );
    }
    return (
      <RunResult outcome={trials.lastRun} edit={editable ? edit : undefined} {...actionsFor(bench.run)} />
    );
  }

  return (
    <section aria-label="Test run" className="flex h-full flex-col">
      <Tabs
        label="Test run"
        className="flex-1"
        value={panel}
        onChange={bench.showPanel}
        tabs={[
          { value: 'result', label: 'Result' },
          { value: 'arguments', label: 'Arguments', badge: typed.size > 0 && <Badge>Custom</Badge> },
          { value: 'pass', label: 'Local Pass' },
        ]}
        actions={
          <>
            {trials.running && (
              <Button
                variant="ghost"
                icon={Square}
                className="animate-appear [animation-delay:400ms] [animation-fill-mode:backwards]"
                onClick={trials.stop}
              >
                Stop
              </Button>
            )}
            <Button
              ref={runButtonRef}
              icon={Play}
              className="-mr-1"
              aria-keyshortcuts="Control+Enter Meta+Enter"
              busy={trials.running === 'run'}
              onClick={() => bench.run(tool)}
            >
              Run <Kbd keys="Mod Enter" />
            </Button>
          </>
        }
      >
        <div
          aria-live="polite"
          className={clsx(
            'min-h-full px-4 py-3 transition-opacity',
            trials.running && 'opacity-50 delay-150',
          )}
        >
          {content()}
        </div>
      </Tabs>
    </section>
  );
}

function ArgumentsTab({ tool, bench }: { tool: ToolDefinition; bench: Bench }) {
  if (tool.module) {
    return (
      <Field
        label="Arguments as JSON"
        hint="They start as those of the first test, and are not saved."
        error={bench.jsonProblem}
      >
        <Textarea mono value={bench.json} onChange={({ target }) => bench.setJson(target.value)} />
      </Field>
    );
  }
  if (tool.params.length === 0) return <Hint>This tool has no parameters.</Hint>;
  return (
    <div className="flex flex-col gap-3">
      <div className="flex h-6 items-center justify-between gap-2 text-xs text-faint">
        Try other values. They are not saved with the tool.
        {bench.typed.size > 0 && (
          <Button size="sm" onClick={() => bench.setTyped(new Map())}>
            Use the test values
          </Button>
        )}
      </div>
      <ArgumentFields
        params={tool.params}
        texts={bench.texts}
        onChange={(name, text) => bench.setTyped(new Map(bench.typed).set(name, text))}
      />
    </div>
  );
}

function Hint({ children }: { children: ReactNode }) {
  return <p className="mx-auto max-w-xs pt-10 text-center text-balance text-faint">{children}</p>;
}
