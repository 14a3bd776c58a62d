import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Limits } from '#shared/limits.ts';
import type { SandboxReport } from '#shared/sandbox-report.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { cutText } from '../audit/abridge.ts';
import { logFailure, messageOf } from '../base/user-error.ts';
import type { ToolRun } from '../runtime/runnable-tool.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import { AUTHOR } from '../state/agents/identities.ts';
import type { Pause } from '../state/agents/pause.ts';
import { describePrincipal, sharedIdOf } from '../state/agents/principal.ts';
import { type RepeatedFailures, TOLD_FROM } from '../state/agents/repeated-failures.ts';
import type { Conversations } from '../state/exposure/conversations.ts';
import { fingerprintOf } from '../tools/ledger/fingerprint.ts';
import type { Permit } from './authorize.ts';
import type { CallRecord } from './call-record.ts';
import { type Target, type Call, Refusal, type Notice } from './call.ts';
import { holderOf, type OutputFilter } from './output/filter.ts';
import { DATA_NOTICE } from './output/notices.ts';
import {
  capContent,
  capFeatureResult,
  cutToBytes,
  requireWithinLimits,
  shorten,
} from './output/size-limits.ts';
import { fitStructured } from './output/structured.ts';
import { markUrlQuestions } from './server-requests.ts';

/** Trying again is the right answer to these. */
const NO_FAILURE = new Set<Outcome>(['pending', 'staged', 'rate-limited', 'cancelled']);

const STOPPED_BY_PAUSE =
  'The user has paused Gatehouse. This call was stopped while it ran, and may have done part of its work. ' +
  'Tell the user, and do not retry until they resume it.';

interface CompleterParts {
  filter: OutputFilter;
  failures: RepeatedFailures;
  conversations: Conversations;
  pause: Pause;
  mask: Mask;
  limits: Limits;
}

/** Turns what a tool returned into what its caller may be told. */
export class Completer {
  readonly #parts: CompleterParts;

  constructor(parts: CompleterParts) {
    this.#parts = parts;
  }

  complete(target: Permit, call: Call, run: ToolRun, record: CallRecord): ToolRun {
    record.step('inspect');
    try {
      const told = this.#inspect(target, run, record);
      const [source] = target.sources;
      if (source !== undefined && told.outcome === 'ok')
        this.#parts.conversations.textsOf(target.principal).note(source, plainTextOf(told));
      if (told.outcome !== 'cancelled' || !this.#parts.pause.on) return told;
      return {
        ...told,
        outcome: 'denied',
        isRefusal: true,
        result: { content: [{ type: 'text', text: STOPPED_BY_PAUSE }] },
      };
    } catch (error) {
      const advice = call.feature ? '' : ' The tool ran, so check its effect before you call it again.';
      return record.refused(new Refusal('error', messageOf(error).replace(/\.?$/, '.') + advice));
    }
  }

  /** They can quote a program's own words, such as a file's name, so they are masked and kept short. */
  withNotices(run: ToolRun, notices: Notice[]): ToolRun {
    if (notices.length === 0) return run;
    const lines = notices.map(
      ({ text }) =>
        `[Gatehouse: ${revealHidden(cutText(this.#parts.mask.text(text), 1500)).replaceAll('\n', ' ')}]`,
    );
    const told = { ...withText(run, lines.join('\n')), notices: lines };
    const deciding =
      notices.find(({ token }) => token) ??
      notices.find(({ onlyIfFailed }) => !onlyIfFailed || run.outcome === 'error');
    if (!deciding || run.outcome === 'cancelled') return told;
    const meta = deciding.token && { _meta: { ...told.result._meta, 'gatehouse/token': deciding.token } };
    return { ...told, outcome: deciding.outcome, result: { ...told.result, ...meta } };
  }

  /** Tells an agent that keeps making one failing call that it does. It never throws, since the call has ended. */
  noteRepeats({ name, args, feature, clientTool }: Call, run: ToolRun, record: CallRecord): ToolRun {
    const { failures, pause, mask } = this.#parts;
    const { principal } = record;
    // A test that fails is run again and again, with edits in between.
    if (clientTool) return run;
    if (!principal || principal === AUTHOR || feature || pause.on || NO_FAILURE.has(run.outcome)) return run;
    try {
      const callKey = () => fingerprintOf({ name, args });
      const tool = cutText(mask.text(name), 200);
      if (run.outcome === 'ok') {
        failures.succeeded(sharedIdOf(principal), tool, callKey);
        return run;
      }
      const times = failures.failed(sharedIdOf(principal), callKey(), tool);
      if (times === TOLD_FROM)
        record.signal(
          'repeated-failure',
          `${describePrincipal(principal)} keeps repeating a failing call of ${tool}`,
        );
      const text = `[Gatehouse: this same call has now failed ${times} times. Change it, or stop and tell the user.]`;
      return times < TOLD_FROM ? run : withText(run, text);
    } catch (error) {
      logFailure('count a failed call', error);
      return run;
    }
  }

  #inspect({ principal, tool, args }: Target, { report, ...run }: ToolRun, record: CallRecord): ToolRun {
    const { filter, mask, limits } = this.#parts;
    const { outcome, hasNoServerText, ...said } = run;
    const instructs = run.featureResult !== undefined && args.method === 'prompts/get';
    const delivery = {
      principal,
      tool,
      args,
      callId: record.callId,
      hasNoServerText,
      instructs,
      isAnswer: outcome === 'ok',
    };
    function fit(masked: typeof said): ToolRun {
      const wasMasked = !isDeepStrictEqual(masked.result.structuredContent, run.result.structuredContent);
      const capped = cap({ ...masked, outcome }, tool.source, limits);
      const fitted = fitStructured(capped, { schema: tool.listing.outputSchema, wasMasked, limits });
      requireWithinLimits(fitted.result, limits);
      return fitted;
    }
    const told = filter.filter(delivery, said, fit, behindNotice);
    if (!report) return told;
    const maskedReport = maskReport(
      report,
      (text) => mask.text(text, { holder: holderOf(tool) }),
      limits.resultTextBytes,
    );
    signalBlocked(maskedReport, record);
    return { ...told, report: maskedReport };
  }
}

function plainTextOf({ result, featureResult }: ToolRun): string {
  if (featureResult) return JSON.stringify(featureResult);
  return result.content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
}

function withText(run: ToolRun, text: string): ToolRun {
  const { result, protocolError } = run;
  return {
    ...run,
    result: { ...result, content: [...result.content, { type: 'text', text }] },
    ...(protocolError && {
      protocolError: { ...protocolError, message: `${protocolError.message} ${text}` },
    }),
  };
}

function behindNotice(run: ToolRun): ToolRun {
  const { result, featureResult, protocolError } = run;
  if (protocolError)
    return { ...run, protocolError: { ...protocolError, message: `${DATA_NOTICE}${protocolError.message}` } };
  if (!featureResult)
    return {
      ...run,
      result: { ...result, content: [{ type: 'text', text: DATA_NOTICE }, ...result.content] },
    };
  const contents: unknown[] = Array.isArray(featureResult.contents) ? featureResult.contents : [];
  if (contents.length === 0) return run;
  const notice = { uri: 'gatehouse://notice', mimeType: 'text/plain', text: DATA_NOTICE };
  return { ...run, featureResult: { ...featureResult, contents: [notice, ...contents] } };
}

function cap(
  { outcome, result, featureResult, protocolError }: ToolRun,
  source: string,
  limits: Limits,
): ToolRun {
  const run: ToolRun = { outcome, result: { ...result, content: capContent(result.content, limits) } };
  if (featureResult) run.featureResult = capFeatureResult(featureResult, limits);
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
  const replies = report.replies?.map((reply) => ({
    ...reply,
    url: mask(reply.url),
    body: mask(reply.body ?? ''),
  }));
  const masked = { logs, accesses, ...(replies && { replies }) };
  if (report.ok) return { ...report, ...masked, text: cutToBytes(mask(report.text), limit) };
  return { ...report, ...masked, error: { ...report.error, message: mask(report.error.message) } };
}
