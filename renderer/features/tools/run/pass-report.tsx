import { ChevronRight, CircleCheck, CircleX, Plug } from 'lucide-react';
import { countOf } from '#shared/count.ts';
import { diffFields } from '#shared/field-diff.ts';
import type { ToolDetail } from '#shared/tool-views.ts';
import { Button } from '../../../ui/button.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { describeDuration } from '../../../ui/time.ts';
import { ValueViewer } from '../../../ui/value-viewer.tsx';
import { openConnectDialog } from '../../connect/connect-dialog.tsx';
import { ToolAccess } from '../tool-access.tsx';
import { RunReport, type ReportActions } from './run-report.tsx';
import type { PassOutcome } from './use-trials.ts';

interface PassReportProps extends ReportActions {
  pass: PassOutcome;
  detail: ToolDetail | undefined;
}

export function PassReport({ pass, detail, ...actions }: PassReportProps) {
  const { cases, passed, publishing } = pass;
  const failed = cases.filter(({ failure }) => failure !== null).length;
  const tally = passed
    ? `${countOf(cases.length, 'case')} passed`
    : `${failed} of ${countOf(cases.length, 'case')} failed`;
  const verdict = passed ? 'Published' : 'Not published';
  return (
    <div className="flex flex-col gap-2.5">
      <Notice tone={passed ? 'ok' : 'danger'} title={publishing ? `${verdict}: ${tally}` : tally}>
        {diffFields(pass.tool, actions.tool).length > 0 && 'The tool has been edited since.'}
      </Notice>
      {passed && actions.tool.description.trim() === '' && (
        <Notice tone="warn" title="It has no description">
          A model picks a tool by its description. Say what this one does, and when to use it.
        </Notice>
      )}
      {publishing && passed && detail?.enabled && (
        <div className="flex items-start justify-between gap-3 pl-3.25">
          <div className="min-w-0">
            <h4 className="mb-1 text-xs font-medium text-faint">Your agents</h4>
            <ToolAccess tool={pass.tool} />
          </div>
          <Button icon={Plug} onClick={openConnectDialog}>
            Connect a client
          </Button>
        </div>
      )}
      <ul aria-label="Cases" className="divide-y rounded-lg border">
        {cases.map(({ name, arguments: args, failure, run }) => (
          <li key={run.callId}>
            <details open={failure !== null} className="group/case">
              <summary className="flex h-8 cursor-default items-center gap-2 rounded-lg px-3 -outline-offset-2 select-none hover:bg-hover">
                {failure === null ? <CircleCheck className="text-ok" /> : <CircleX className="text-danger" />}
                <SafeText text={name} className="mr-auto truncate" />
                <span className="shrink-0 text-xs text-faint tabular-nums">
                  {failure === null ? 'Passed' : 'Failed'} in {describeDuration(run.durationMs)}
                </span>
                <ChevronRight className="text-faint group-open/case:rotate-90" />
              </summary>
              <div className="flex flex-col gap-2.5 px-3 pt-1 pb-3">
                {failure !== null && run.outcome === 'ok' && (
                  <SafeText text={failure} className="text-danger wrap-anywhere" />
                )}
                <ValueViewer value={args} empty="No arguments" />
                <RunReport run={run} ran={pass.tool} {...actions} />
              </div>
            </details>
          </li>
        ))}
      </ul>
    </div>
  );
}
