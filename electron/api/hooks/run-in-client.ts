import { isDeepStrictEqual } from 'node:util';
import type { Arguments } from '#shared/tool-definition.ts';
import { logFailure } from '../../base/user-error.ts';
import { Refusal } from '../../gate/call.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import type { RunContext, ToolRun } from '../../runtime/runnable-tool.ts';
import type { Shells } from '../../runtime/shell/shells.ts';
import type { DescribedCall } from './describe-call.ts';
import { textRun, type OpenCall } from './open-call.ts';

/** How long a client gets to use a path that was checked, while sandboxed commands are kept from changing it. */
const FROZEN_MS = 5000;

interface AllowedCall extends DescribedCall {
  /** What its arguments led to when the gate allowed it. */
  judged: ArgumentFacts | undefined;
  /** With masked text put back. */
  realArgs: Arguments;
}

/** Lets the client run a call that the gate has allowed, and waits until it reports the result. */
export async function runInClient(
  shells: Shells,
  open: OpenCall,
  call: AllowedCall,
  { callId, signal }: RunContext,
): Promise<ToolRun> {
  const { kind, folders, place, judged } = call;
  const { event } = open;
  await using held = new AsyncDisposableStack();
  if (kind === 'read_file' || kind === 'edit_file') held.use(shells.freezeAll());
  const written =
    event.action.kind === 'edit'
      ? event.action.files.flatMap(({ path }) => place.realPathsOf(path))
      : folders?.write;
  if (!isDeepStrictEqual([call.facts?.(), written], [judged, folders?.write]))
    throw new Refusal(
      'expired',
      'A path in this call leads somewhere else than when it was checked, so it did not run.',
    );
  // An edit that nobody was asked about must not cover for what a running command did to the same file.
  if (judged?.protectedPath !== undefined) held.use(place.sandbox.approveChanges(written ?? []));
  using _thaw = setTimeout(
    () => void held.disposeAsync().catch((error: unknown) => logFailure('resume sandboxed commands', error)),
    FROZEN_MS,
  );

  open.start(callId, { type: isLeftToClient(call) ? 'pass' : 'allow', input: inputFor(call, event.input) });
  if (kind === 'internal') return { ...textRun('ok', ''), hasNoServerText: true };
  if (event.hasNoAfter) return textRun('ok', typeof event.output === 'string' ? event.output : '');
  signal.addEventListener('abort', () => open.abandon());
  return await open.reported;
}

/** Gatehouse asks nobody about these, so the client may still want to. */
function isLeftToClient({ kind, inferred, folders, place }: AllowedCall): boolean {
  const readsOutside = folders?.read?.some((path) => path !== place.project) === true;
  return kind === 'internal' || inferred?.effect === 'read' || readsOutside;
}

/** Undefined if the client's own input stands. */
function inputFor({ args, realArgs, input }: AllowedCall, given: Arguments): Arguments | undefined {
  const restored = Object.entries(realArgs)
    .filter(([key, value]) => !isDeepStrictEqual(value, args[key]))
    .map(([key, value]) => [key === 'patch_text' ? 'command' : key, value] as const);
  return restored.length > 0 ? { ...given, ...Object.fromEntries(restored) } : input;
}
