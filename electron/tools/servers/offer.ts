import { ProtocolError } from '@modelcontextprotocol/client';
import { highest } from '#shared/levels.ts';
import { defaultServerApproval, type Posture } from '#shared/posture.ts';
import type { LedgerState } from '#shared/tool-views.ts';
import { catalogEntryOf } from '#shared/upstream/catalog/server-catalog.ts';
import { WEB_SERVERS } from '#shared/upstream/catalog/web-servers.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import type { FeatureName } from '#shared/upstream/server-views.ts';
import { UserError } from '../../base/user-error.ts';
import type { RunnableTool, RunContext, ToolRun } from '../../runtime/runnable-tool.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import { requestFeature } from './feature-requests.ts';
import { foldersOf, isBrowser } from './launch-values.ts';
import { listingOf } from './listing.ts';
import { isReadOnlyLaunch } from './read-only-launch.ts';
import type { Assessed, ReviewedItem, ReviewedTool, ServerReview } from './review.ts';
import { NOT_SCANNED } from './scan-seen.ts';
import { readToolResult, withoutNullFields } from './tool-result.ts';
import type { UpstreamServer } from './upstream-server.ts';

/**
 * A server's instructions, prompts or resources. The gate takes it for a read-only tool named by its id,
 * whose arguments are a request's `method` and parameters.
 */
export interface ServerFeature extends RunnableTool {
  name: FeatureName;
  prefix: boolean;
  /** As accepted: `{instructions}`, `{prompts}` by name, or `{resourceTemplates}` by template. */
  definition: Record<string, unknown>;
  /** Needs no gate: it names what the server was told before, and brings nothing back. */
  unsubscribe(uri: string, principalId: string): Promise<void>;
}

/** A server that connects, or reports a change, while a request is on its way may no longer be the one that was accepted. */
class ChangedError extends Error {}

const UNSUBSCRIBE_MS = 10_000;

const WHY_WITHHELD: Record<Exclude<LedgerState, 'ACTIVE'>, string> = {
  AWAITING_REVIEW: 'It has not been reviewed yet.',
  AWAITING_REREVIEW: 'It changed since it was accepted. Read the difference, then accept or reject it.',
  REVOKED: 'It was rejected.',
  REVOKED_TAMPERED: 'What was accepted was changed outside Gatehouse. Review it again.',
};

export function withheldOf(
  { state, findings }: ReviewedItem,
  { record }: UpstreamServer,
): RunnableTool['withheld'] {
  if (!record.enabled) return { reason: 'Its server is disabled.', changed: false };
  const block = findings.find(({ verdict }) => verdict === 'block');
  if (state === 'ACTIVE')
    return block ? { reason: block.text, changed: false, isScanning: block === NOT_SCANNED } : null;
  return {
    reason: WHY_WITHHELD[state],
    changed: state === 'AWAITING_REREVIEW' || state === 'REVOKED_TAMPERED',
  };
}

/** Where policy is concerned, an unknown effect is a write. */
export function gatePostureOf({ posture }: Pick<Assessed, 'posture'>): Posture {
  return { ...posture, effect: posture.effect === 'unknown' ? 'write' : posture.effect };
}

interface Offering {
  server: UpstreamServer;
  setup: string;
  mask: Mask;
  /** Whether the offer still stands as it was made. */
  isAsAccepted: (offered: Pick<RunnableTool, 'id' | 'fingerprint' | 'setup' | 'posture'>) => boolean;
}

export function toRunnableTool(
  tool: ReviewedTool,
  { server, setup, mask, isAsAccepted }: Offering,
): RunnableTool {
  const posture = gatePostureOf(tool.served);
  const offered: RunnableTool = {
    id: `${server.name}/${tool.name}`,
    source: server.name,
    fingerprint: tool.accepted?.fingerprint ?? tool.fingerprint,
    setup,
    listing: listingOf(tool, tool.served, mask),
    posture,
    folders: [...server.config.roots, ...foldersOf(server.config.launch)],
    machine: machineAccessOf(server),
    isPublic: WEB_SERVERS.some((entry) => entry === catalogEntryOf(server.config.launch)),
    isReadOnlyConnection: isReadOnlyLaunch(server.config.launch),
    promptTemplate: '',
    withheld: withheldOf(tool, server),
    // The server checks them against its own schema.
    argumentProblems: () => [],
    async run(args, context) {
      try {
        const exchange = {
          ...context,
          isRead: posture.effect === 'read',
          beforeSend: () => requireAsAccepted(isAsAccepted(offered)),
        };
        const answer = await server
          .connection()
          .request('tools/call', { name: tool.name, arguments: args }, exchange);
        const result = readToolResult(answer, offered.listing.outputSchema);
        return { outcome: result.isError === true ? 'error' : 'ok', result };
      } catch (error) {
        return failureOf(error, context, tool.exposedAs);
      }
    },
  };
  return offered;
}

export function toServerFeature(
  part: ServerReview['parts'][number],
  { risk }: ServerReview,
  { server, setup, mask, isAsAccepted }: Offering,
): ServerFeature {
  const inherent = highest(['L1', ...risk.toolReasons.map(({ level }) => level)]);
  const labels: Posture['labels'] = server.config.trustContent ? [] : ['untrusted'];
  const id = `${server.name}/${part.name}`;
  const offered: ServerFeature = {
    id,
    listing: {
      name: id,
      description: `Reads from the ${part.name.slice(1)} of the server ${server.name}.`,
      inputSchema: { type: 'object' },
    },
    machine: machineAccessOf(server),
    promptTemplate: '',
    argumentProblems: () => [],
    source: server.name,
    name: part.name,
    prefix: server.config.prefix,
    fingerprint: part.accepted?.fingerprint ?? part.fingerprint,
    setup,
    definition: mask.fields(part.accepted?.definition ?? {}),
    posture: {
      inherent,
      effective: inherent,
      reasons: risk.toolReasons,
      effect: 'read',
      labels,
      approval: defaultServerApproval(inherent),
      isContained: risk.isContained,
    },
    withheld: withheldOf(part, server),
    async run({ method, ...params }, context) {
      const exchange = {
        ...context,
        isRead: true,
        beforeSend: () => requireAsAccepted(isAsAccepted(offered)),
      };
      try {
        return await requestFeature(method, params, (...request) =>
          server
            .connection()
            .request(...request, exchange)
            .then(withoutNullFields),
        );
      } catch (error) {
        // A list goes on without a server that fails, and its caller is not told why.
        return { ...failureOf(error, context, id), hasNoServerText: method === 'resources/list' };
      }
    },
    async unsubscribe(uri, principalId) {
      // A request would launch it again, even after its removal.
      if (server.status().state === 'stopped') return;
      const exchange = {
        principalId,
        signal: AbortSignal.timeout(UNSUBSCRIBE_MS),
        isRead: true,
        beforeSend() {},
        askForInput: () => Promise.reject(new UserError('Nobody waits for this request.')),
      };
      await server.connection().request('resources/unsubscribe', { uri }, exchange);
    },
  };
  return offered;
}

function machineAccessOf(server: UpstreamServer): RunnableTool['machine'] {
  const { launch } = server.config;
  if (launch.transport !== 'stdio' && serverAddressOf(launch.url).place !== 'loopback') return undefined;
  const { enforced, wide, read, write, secretFiles } = server.review().sandbox;
  return { isConfined: enforced && !wide, read, write, secretFiles, isBrowser: isBrowser(launch) };
}

function requireAsAccepted(isAsAccepted: boolean): void {
  if (!isAsAccepted) throw new ChangedError();
}

function failureOf(error: unknown, { signal }: RunContext, name: string): ToolRun {
  const told = (outcome: ToolRun['outcome'], text: string): ToolRun => ({
    outcome,
    result: { content: [{ type: 'text', text }] },
  });
  if (signal.aborted) return told('cancelled', 'The call was cancelled.');
  if (error instanceof ChangedError)
    return told(
      'withheld',
      `${name} did not run: its definition changed, and the user has not accepted the change. Tell the user.`,
    );
  if (error instanceof UserError) return told('error', error.message);
  if (!(error instanceof ProtocolError)) throw error;
  const { code, message, data } = error;
  return { ...told('error', message), protocolError: { code, message, data } };
}
