import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '#shared/is-record.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { realPathOf } from '../../base/real-path.ts';
import { logFailure } from '../../base/user-error.ts';
import { textOf } from '../../gate/call-record.ts';
import { Refusal, type Target } from '../../gate/call.ts';
import { clientToolOf, type ClientToolCall } from '../../gate/client-tools/client-tool.ts';
import {
  describeAction,
  describeCommand,
  describeGrep,
  describeSandboxedCommand,
  secretsSearchedBy,
} from '../../gate/client-tools/describe-action.ts';
import { Place } from '../../gate/client-tools/place.ts';
import type { Gate } from '../../gate/gate.ts';
import type { OutputFilter } from '../../gate/output/filter.ts';
import { DATA_NOTICE } from '../../gate/output/notices.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import { obstacleTo } from '../../policy/reach.ts';
import type { RunContext, RunnableTool, ToolRun } from '../../runtime/runnable-tool.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { projectAt, shellSetupFor } from '../../runtime/shell/project.ts';
import type { ShellSetup } from '../../runtime/shell/shell.ts';
import type { Shells } from '../../runtime/shell/shells.ts';
import type { Principal } from '../../state/agents/principal.ts';
import type { ClientConversation } from '../../state/exposure/client-conversations.ts';
import { OpenCall, textRun } from './open-call.ts';
import type { Protocol, ToolEvent, Verdict } from './protocol.ts';
import { syntaxProblemsIn, type SandboxedCommands } from './sandboxed-commands.ts';

const UNSANDBOXED = 'GATEHOUSE_SANDBOX=off';
const ADVICE = `If the task needs it, run the command again with ${UNSANDBOXED} in front. That asks the user to let it run outside the sandbox.`;
/** Beyond the wait for a person. Most clients run the tool if their hook takes too long. */
const SPARE_SECONDS = 8;
const STILL_PREPARING =
  'Gatehouse is still taking its first snapshot of this folder, so the call did not run. Make it again in a moment.';
/** How long a client gets to use a path that was checked, while sandboxed commands are kept from changing it. */
const FROZEN_MS = 5000;
const MOST_OPEN = 200;
const MEDIA = /^(?:data:[^,]{0,100},)?[A-Za-z\d+/]{1000,}={0,2}$/;

interface ClientCallsParts {
  gate: Gate;
  filter: OutputFilter;
  sandbox: OsSandbox;
  shells: Shells;
  commands: SandboxedCommands;
  installation: string;
}

/** Who reports a call. */
export interface Reporter {
  principal: Principal;
  conversation: ClientConversation;
  protocol: Protocol;
  /** For the log. */
  client: string;
}

interface Described extends ClientToolCall {
  /** Set for a command that is to run in the sandbox. */
  setup?: ShellSetup;
  input?: Arguments | undefined;
}

/** Takes the calls of clients' own tools through the gate. The client's run of a tool stands for the gate's. */
export class ClientCalls {
  readonly #parts: ClientCallsParts;
  readonly #open = new Set<OpenCall>();

  constructor(parts: ClientCallsParts) {
    this.#parts = parts;
  }

  /** `gone` aborts if the hook ends before it has its answer. */
  async before(reporter: Reporter, event: ToolEvent, gone: AbortSignal): Promise<Verdict> {
    const { principal, client } = reporter;
    const open = new OpenCall(principal, event);
    const giveUp = () => {
      open.isAwaited = open.callId !== undefined;
      open.verdict.resolve({ type: 'deny', reason: STILL_PREPARING });
    };
    using _deadline = setTimeout(giveUp, (principal.profile.holdSeconds + SPARE_SECONDS) * 1000);
    const place = this.#placeOf(reporter, event);
    const call = await this.#describe(reporter, open, place);
    let judged: ArgumentFacts | undefined;
    const facts = call.facts && (() => (judged = call.facts?.() ?? {}));
    const target = this.#targetOf(open, { ...call, facts }, place, (realArgs, context) => {
      if (!open.isAwaited || gone.aborted)
        throw new Refusal('cancelled', 'The client no longer waited for this call.');
      if (call.setup) return this.#parts.commands.run(open, target, call.setup, context);
      return this.#letRun(open, { ...call, judged }, place, realArgs, context);
    });

    this.#open.add(open);
    for (const oldest of this.#open) if (this.#open.size > MOST_OPEN) this.#drop(oldest);
    open.answer = Promise.resolve().then(() =>
      this.#parts.gate.call({
        credential: { principalId: principal.id },
        name: event.name,
        args: call.args,
        clientTool: target.tool,
        cancelled: new AbortController().signal,
        gone,
        claims: { client, conversation: event.conversation, requestId: event.id },
      }),
    );
    void open.answer.then(({ result }) => {
      if (open.callId === undefined || event.hasNoAfter) this.#open.delete(open);
      open.verdict.resolve({ type: 'deny', reason: textOf(result) });
    });
    return await open.verdict.promise;
  }

  /** The client need not ask about a call that Gatehouse has judged. A sandboxed command was not put to anyone. */
  permission({ principal }: Reporter, event: ToolEvent): Promise<Verdict> | Verdict {
    const open = this.#find(principal, event);
    return open && !open.isInSandbox ? open.verdict.promise : { type: 'pass' };
  }

  /** Masks and scans the result, also of a call that no hook reported before. */
  async after(reporter: Reporter, event: ToolEvent): Promise<Verdict> {
    const found = this.#find(reporter.principal, event);
    const open = found ?? new OpenCall(reporter.principal, event);
    this.#open.delete(open);
    const place = this.#placeOf(reporter, open.event);
    const target = open.target ?? this.#targetOf(open, await this.#describe(reporter, open, place), place);
    let [text, verdict]: [string, Verdict] = ['', { type: 'pass' }];
    try {
      if (event.action.kind !== 'internal')
        [text, verdict] = this.#filtered(target, open.callId ?? crypto.randomUUID(), event);
    } finally {
      open.report(event.hasFailed ? 'error' : 'ok', text);
    }
    if (!open.isInSandbox) await open.answer;
    return verdict;
  }

  /** For calls that their client will not run any more. A command that is running goes on. */
  abandonWhere(isOver: (open: OpenCall) => boolean, afterMs = 0): void {
    for (const open of [...this.#open].filter(isOver))
      if (afterMs === 0) this.#drop(open);
      else setTimeout(() => this.#drop(open), afterMs).unref();
  }

  #drop(open: OpenCall): void {
    this.#open.delete(open);
    open.abandon();
  }

  #find({ id }: Principal, event: ToolEvent): OpenCall | undefined {
    return [...this.#open].findLast((open) => open.principal.id === id && open.matches(event));
  }

  #placeOf({ conversation }: Reporter, { action, cwd }: ToolEvent): Place {
    const { sandbox, installation } = this.#parts;
    const place = new Place({ sandbox, installation, project: projectAt(conversation.folder, sandbox), cwd });
    if (action.kind !== 'shell' || action.cwd === undefined) return place;
    return new Place({
      sandbox,
      installation,
      project: place.project,
      cwd: realPathOf(place.absolute(action.cwd)),
    });
  }

  #targetOf(
    open: OpenCall,
    call: ClientToolCall,
    { project }: Place,
    run: RunnableTool['run'] = neverRun,
  ): Target {
    const tool = clientToolOf(open.event.name, call, project ?? '', run);
    return (open.target = { principal: open.principal, tool, args: call.args });
  }

  async #describe({ protocol, conversation }: Reporter, open: OpenCall, place: Place): Promise<Described> {
    const { sandbox, commands } = this.#parts;
    const { action, input } = open.event;
    if (action.kind === 'grep') {
      const secrets = await secretsSearchedBy(action, place);
      const narrowed =
        secrets.length > 0 && place.holds(action.path) ? protocol.leaveOut?.(input, secrets) : undefined;
      return { ...describeGrep(action, narrowed ? [] : secrets, place), input: narrowed };
    }
    if (action.kind !== 'shell') return describeAction(action, input, place);

    const { command, isPosix = process.platform !== 'win32' } = action;
    const isWanted =
      protocol.canChangeCommands && isPosix && !command.trimStart().startsWith(`${UNSANDBOXED} `);
    if (isWanted && place.project !== undefined && sandbox.problem === undefined) {
      const setup = shellSetupFor(place.project, conversation.env, sandbox);
      const call = describeSandboxedCommand(
        { command, cwd: commands.folderFor(open, place.cwd) },
        setup.grants.write,
        ADVICE,
      );
      // An agent that may not run commands can still read with them.
      if (!obstacleTo(this.#targetOf(open, call, place).tool, open.principal.profile))
        return { ...call, setup, problems: protocol.pastesCommands ? await syntaxProblemsIn(command) : [] };
    }
    return describeCommand({ ...action, isPosix }, place, conversation.env.PATH);
  }

  async #letRun(
    open: OpenCall,
    call: Described & { judged: ArgumentFacts | undefined },
    place: Place,
    realArgs: Arguments,
    { callId, signal }: RunContext,
  ): Promise<ToolRun> {
    const { shells, sandbox } = this.#parts;
    const { kind, args, folders } = call;
    const { event } = open;
    await using held = new AsyncDisposableStack();
    if (kind === 'read_file' || kind === 'edit_file') held.use(shells.freezeAll());
    const written =
      event.action.kind === 'edit'
        ? event.action.files.flatMap(({ path }) => place.realPathsOf(path))
        : folders?.write;
    if (!isDeepStrictEqual([call.facts?.(), written], [call.judged, folders?.write]))
      throw new Refusal(
        'expired',
        'A path in this call leads somewhere else than when it was checked, so it did not run.',
      );
    if (kind === 'edit_file') held.use(sandbox.approveChanges(folders?.write ?? []));
    using _thaw = setTimeout(
      () =>
        void held.disposeAsync().catch((error: unknown) => logFailure('resume sandboxed commands', error)),
      FROZEN_MS,
    );

    const restored = Object.entries(realArgs).filter(([key, value]) => !isDeepStrictEqual(value, args[key]));
    const input =
      restored.length > 0
        ? {
            ...event.input,
            ...Object.fromEntries(
              restored.map(([key, value]) => [key === 'patch_text' ? 'command' : key, value]),
            ),
          }
        : call.input;
    // Nobody was asked about these, so the client may still want to.
    const isUnasked =
      kind === 'internal' ||
      call.inferred?.effect === 'read' ||
      folders?.read?.some((path) => path !== place.project) === true;
    open.start(callId, { type: isUnasked ? 'pass' : 'allow', input });
    if (kind === 'internal') return { ...textRun('ok', ''), hasNoServerText: true };
    if (event.hasNoAfter) return textRun('ok', typeof event.output === 'string' ? event.output : '');
    signal.addEventListener('abort', () => open.abandon());
    return await open.reported;
  }

  #filtered(target: Target, callId: string, { output, hasFailed }: ToolEvent): [text: string, Verdict] {
    const texts: string[] = [];
    mapTexts(output, (text) => texts.push(text));
    const { said, isFlagged } = this.#parts.filter.filter(
      { ...target, callId, isAnswer: hasFailed !== true },
      { texts },
      (masked) => ({ said: masked.texts, isFlagged: false }),
      (told) => ({ ...told, isFlagged: true }),
    );
    const [text, next] = [said.filter(Boolean).join('\n'), said.values()];
    const masked = isDeepStrictEqual(said, texts)
      ? undefined
      : { output: mapTexts(output, () => next.next().value), text };
    return [
      text,
      masked || isFlagged
        ? { type: 'result', masked, notice: isFlagged ? DATA_NOTICE : undefined }
        : { type: 'pass' },
    ];
  }
}

function neverRun(): never {
  throw new Error('This call was only described.');
}

/** The client takes a changed result only in the shape that it had. */
function mapTexts(value: unknown, map: (text: string) => unknown, key = ''): unknown {
  if (typeof value === 'string')
    return key === 'type' || (key !== '' && MEDIA.test(value)) ? value : map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      name,
      mapTexts(field, map, /^(?:type|base64|data|blob|image_url)$/.test(name) ? name : ''),
    ]),
  );
}
