import { isDeepStrictEqual } from 'node:util';
import type { Limits } from '#shared/limits.ts';
import type { SandboxReport } from '#shared/sandbox-report.ts';
import type { ToolRun } from '../offered-tool.ts';
import type { GateParts, Target } from './call.ts';
import type { CallRecord } from './call-record.ts';
import { capContent, capPartResult, cutToBytes, requireModest, shorten } from './cap.ts';
import { holderOf, letOut } from './let-out.ts';
import { DATA_NOTICE } from './notices.ts';
import { markUrlQuestions } from './server-requests.ts';
import { fitStructured } from './structured.ts';

/** All that must happen before a result leaves. */
export function inspect(
  gate: GateParts,
  { principal, tool, args }: Target,
  { report, ...run }: ToolRun,
  record: CallRecord,
): ToolRun {
  const { mask, limits } = gate;
  const { outcome, wordless, ...said } = run;
  const instructs = run.partResult !== undefined && args.method === 'prompts/get';
  const passage = {
    principal,
    tool,
    args,
    callId: record.callId,
    wordless,
    instructs,
    isAnswer: outcome === 'ok',
  };
  function fit(masked: typeof said): ToolRun {
    const wasMasked = !isDeepStrictEqual(masked.result.structuredContent, run.result.structuredContent);
    const capped = cap({ ...masked, outcome }, tool.source, limits);
    const fitted = fitStructured(capped, { schema: tool.listing.outputSchema, wasMasked, limits });
    requireModest(fitted.result, limits);
    return fitted;
  }
  const told = letOut(gate, passage, said, fit, behindNotice);
  if (!report) return told;
  const maskedReport = maskReport(
    report,
    (text) => mask.text(text, { holder: holderOf(tool) }),
    limits.resultTextBytes,
  );
  signalBlocked(maskedReport, record);
  return { ...told, report: maskedReport };
}

function behindNotice(run: ToolRun): ToolRun {
  const { result, partResult, protocolError } = run;
  if (protocolError)
    return { ...run, protocolError: { ...protocolError, message: `${DATA_NOTICE}${protocolError.message}` } };
  if (!partResult)
    return {
      ...run,
      result: { ...result, content: [{ type: 'text', text: DATA_NOTICE }, ...result.content] },
    };
  const contents: unknown[] = Array.isArray(partResult.contents) ? partResult.contents : [];
  if (contents.length === 0) return run;
  const notice = { uri: 'gatehouse://notice', mimeType: 'text/plain', text: DATA_NOTICE };
  return { ...run, partResult: { ...partResult, contents: [notice, ...contents] } };
}

function cap(
  { outcome, result, partResult, protocolError }: ToolRun,
  source: string,
  limits: Limits,
): ToolRun {
  const run: ToolRun = { outcome, result: { ...result, content: capContent(result.content, limits) } };
  if (partResult) run.partResult = capPartResult(partResult, limits);
  if (protocolError)
    run.protocolError = markUrlQuestions(source, {
      code: protocolError.code,
      message: cutToBytes(protocolError.message, limits.resultTextBytes),
      data: shorten(protocolError.data, limits),
    });
  return run;
}

function signalBlocked(report: SandboxReport, record: CallRecord): void {
  const blocked = report.accesses.filter((access) => access.status === 'blocked');
  if (blocked[0]) {
    const more = blocked.length > 1 ? ` (and ${blocked.length - 1} more)` : '';
    record.signal(
      'sandbox-block',
      `Blocked ${blocked[0].action} ${blocked[0].target}: ${blocked[0].detail}${more}`,
    );
  }
}

function maskReport(report: SandboxReport, mask: (text: string) => string, limit: number): SandboxReport {
  const logs = report.logs.map((line) => ({ ...line, text: mask(line.text) }));
  const accesses = report.accesses.map(({ fix, ...access }) => ({
    ...access,
    action: mask(access.action),
    target: mask(access.target),
    detail: mask(access.detail),
    // A fix that spells out a secret would put it in the window, and then in the tool file.
    ...(fix && mask(JSON.stringify(fix)) === JSON.stringify(fix) && { fix }),
  }));
  if (report.ok) return { ...report, text: cutToBytes(mask(report.text), limit), logs, accesses };
  return { ...report, error: { ...report.error, message: mask(report.error.message) }, logs, accesses };
}
