import { FlaskConical } from 'lucide-react';
import { countOf } from '#shared/count.ts';
import { limitIn } from '#shared/cut-notices.ts';
import { diffFields } from '#shared/field-diff.ts';
import { Badge } from '../../../ui/badge.tsx';
import { Button } from '../../../ui/button.tsx';
import { CutNotice } from '../../../ui/cut-notice.tsx';
import { describeDuration } from '../../../ui/time.ts';
import { TextBlock } from '../../../ui/value-viewer.tsx';
import { CUT_NAME } from '../../activity/audit-words.ts';
import type { Edit } from '../draft/use-draft.ts';
import { returnedValue } from './returned-value.ts';
import { RunReport, type ReportActions } from './run-report.tsx';
import type { RunOutcome } from './use-trials.ts';

interface RunResultProps extends ReportActions {
  outcome: RunOutcome;
  /** Absent for a tool that cannot be changed. */
  edit: Edit | undefined;
}

export function RunResult({ outcome: { run, args, tool: ran }, edit, ...actions }: RunResultProps) {
  const { tests, code } = actions.tool;
  const { accesses = [], logs = [] } = run.report ?? {};
  const ok = run.outcome === 'ok';
  const cutAt = limitIn(run.text);
  const test = { name: '', arguments: args, expected: returnedValue(run) };
  const saved = tests.some((each) => diffFields({ ...each, name: '' }, test).length === 0);
  return (
    <>
      <div className="mb-2 flex h-6 items-center gap-2 text-xs text-faint">
        {ok && cutAt ? (
          <Badge tone="warn">{CUT_NAME}</Badge>
        ) : (
          <Badge tone={ok ? 'ok' : 'danger'}>{ok ? 'Returned' : 'Failed'}</Badge>
        )}
        <span className="mr-auto truncate tabular-nums">
          in {describeDuration(run.durationMs)}
          {ran.code !== code && ', before your last edit'}
          {/* A long result pushes these out of view. */}
          {accesses.length > 0 && ` · ${accesses.length} ${accesses.length === 1 ? 'access' : 'accesses'}`}
          {logs.length > 0 && ` · ${countOf(logs.length, 'console line')}`}
        </span>
        {ok && edit && !ran.module && (
          <Button
            size="sm"
            variant="ghost"
            icon={FlaskConical}
            disabled={saved}
            onClick={() => edit({ tests: [...tests, test] })}
          >
            {saved ? 'Saved as a test' : 'Save this run as a test'}
          </Button>
        )}
      </div>
      {cutAt && <CutNotice limit={cutAt} className="mb-2" />}
      <RunReport run={run} ran={ran} {...actions} />
      {ok && ran.module && !saved && (
        <details className="mt-2.5 text-xs text-soft">
          <summary className="mb-1 cursor-default">Keep this run as a test</summary>
          <p className="mb-1">
            Put this in tests.
            {accesses.length > 0 && ' A test runs offline, so also give it http, files or commands.'}
          </p>
          <TextBlock text={`{ args: ${JSON.stringify(args)}, expect: ${JSON.stringify(test.expected)} },`} />
        </details>
      )}
    </>
  );
}
