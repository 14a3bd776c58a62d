import { clsx } from 'clsx';
import { diffFields } from '#shared/field-diff.ts';
import type { GrantFix } from '#shared/grants.ts';
import type { ConsoleLine, SandboxError } from '#shared/sandbox-report.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { TestRun } from '#shared/tool-views.ts';
import { Button } from '../../../ui/button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { Section } from '../../../ui/section.tsx';
import { TextBlock } from '../../../ui/value-viewer.tsx';
import { AccessList, FixOffers } from './access-list.tsx';
import { returnedValue } from './returned-value.ts';

const ERROR_TITLES: Record<SandboxError['kind'], string> = {
  syntax: 'Syntax error',
  thrown: 'The code threw an error',
  blocked: 'The sandbox blocked it',
  timeout: 'It ran out of time',
  memory: 'It ran out of memory',
  cancelled: 'It was stopped',
  crashed: 'The sandbox crashed',
};

const LINE_LOOKS: Partial<Record<ConsoleLine['level'], string>> = { warn: 'text-warn', error: 'text-danger' };

export interface ReportActions {
  /** As it stands now, which may not be what ran. */
  tool: ToolDefinition;
  /** Absent where the grants cannot be changed. */
  onFix: ((fix: GrantFix) => void) | undefined;
  onGoTo: (line: number, column?: number, file?: string) => void;
}

interface RunReportProps extends ReportActions {
  run: TestRun;
  ran: ToolDefinition;
}

export function RunReport({ run, ran, tool, onFix, onGoTo }: RunReportProps) {
  const { accesses = [], logs = [] } = run.report ?? {};
  // A fix replaces fields of the grants that the access was judged under, so it is good only for those.
  const sameGrants = diffFields(ran.grants, tool.grants).length === 0;
  const changesFiles = ran.grants.fileWrite || ran.grants.destructive;
  return (
    <div className="flex flex-col gap-2.5">
      <Ending run={run} onGoTo={onGoTo} />
      {onFix && sameGrants && <FixOffers accesses={accesses} tool={tool} onFix={onFix} />}
      {accesses.length > 0 && (
        <Section
          title="Accesses"
          actions={
            changesFiles && <span className="text-xs text-faint">File changes went to a scratch folder</span>
          }
        >
          <AccessList
            accesses={accesses}
            ending={run.report?.ok === false ? run.report.error.message : undefined}
          />
        </Section>
      )}
      {logs.length > 0 && (
        <Section title="Console">
          <ol aria-label="Console" className="rounded-lg border bg-sunken px-3 py-2 font-mono text-xs/5">
            {logs.map(({ level, text }, index) => (
              <li key={index} className={clsx('whitespace-pre-wrap wrap-anywhere', LINE_LOOKS[level])}>
                {level in LINE_LOOKS && `${level}: `}
                <SafeText text={text} />
              </li>
            ))}
          </ol>
        </Section>
      )}
    </div>
  );
}

function Ending({ run, onGoTo }: Pick<RunReportProps, 'run' | 'onGoTo'>) {
  if (run.outcome === 'ok') {
    const value = returnedValue(run);
    if (value === '')
      return <p className="text-faint">It returned nothing. Use return to give the agent a result.</p>;
    return <TextBlock text={typeof value === 'string' ? value : JSON.stringify(value, null, 2)} />;
  }
  const error = run.report?.ok === false ? run.report.error : undefined;
  const line = error?.line;
  return (
    <Notice
      tone="danger"
      title={error ? ERROR_TITLES[error.kind] : 'It did not run'}
      action={
        line !== undefined && (
          <Button size="sm" onClick={() => onGoTo(line, error?.column, error?.file)}>
            <SafeText text={error?.file === undefined ? `Line ${line}` : `${error.file}:${line}`} />
          </Button>
        )
      }
    >
      <SafeText text={error?.message ?? run.text} className="whitespace-pre-wrap" />
    </Notice>
  );
}
