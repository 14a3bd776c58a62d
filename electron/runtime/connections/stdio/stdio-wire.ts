import { codeOf } from '../../../base/user-error.ts';
import { ProcessTree } from '../../processes/process-tree.ts';
import type { Command } from '../../sandbox/plan.ts';
import type { SandboxedProgram } from '../../sandbox/sandboxed-program.ts';
import { Lost } from '../failures.ts';
import { MOST_MESSAGE_BYTES, type Wire, type WireEvents } from '../wire.ts';
import { commandFor, type StdioLaunch } from './command.ts';
import type { StderrLog } from './stderr-log.ts';
import { StdoutReader } from './stdout-reader.ts';

const GRACE_MS = 1000;
/** How long after a program's end its output is awaited, if a process that got away holds the pipes. */
const DRAIN_MS = 250;

interface Setting {
  loginPath: string | undefined;
  nodePath: string;
  stderr: StderrLog;
  startInSandbox(command: Command): Promise<SandboxedProgram | undefined>;
}

export async function openStdioWire(
  launch: StdioLaunch,
  setting: Setting,
  events: WireEvents,
): Promise<Wire> {
  const { file, args, options } = await commandFor(launch, setting.loginPath);
  const sandboxed = await setting.startInSandbox({ file, args, ...options });
  const tree = sandboxed?.process ?? new ProcessTree(file, args, options, setting.nodePath);
  const { child } = tree;
  const [junk, stderr] = [setting.stderr.open(), setting.stderr.open()];
  const closed = Promise.withResolvers<void>();
  let endReason: string | undefined;
  let stopping: Promise<void> | undefined;

  function kill(reason: string): void {
    endReason ??= reason;
    tree.kill();
  }

  const reader = new StdoutReader(
    (message) => events.onMessage(message),
    (text) => junk.write(text),
  );
  let unfinished = '';
  child.on('error', (error) => {
    // The file itself was found a moment ago.
    const cause =
      codeOf(error) === 'ENOENT' ? 'the interpreter on its first line was not found' : error.message;
    endReason ??= `cannot be started from ${file}: ${cause}.`;
  });
  child.stdin.on('error', () => undefined);
  child.stderr.setEncoding('utf8').on('data', (text: string) => stderr.write(text));
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (endReason !== undefined) return;
    tree.noticeActivity();
    const lines = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) reader.readLine(line);
    if (unfinished.length > MOST_MESSAGE_BYTES) kill('wrote a message of more than 64 MB, and was stopped.');
  });
  child.on('exit', () => setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), DRAIN_MS).unref());
  child.on('close', (code, signal) => {
    reader.flush();
    stderr.ended = junk.ended = true;
    const ending = signal ? `was ended by ${signal}.` : `exited with code ${code}.`;
    const lastLine = stderr.lastLine() ?? junk.lastLine();
    const denied = (sandboxed?.denials ?? [])
      .map(({ text }) => ` ${text} was denied by its sandbox.`)
      .join('');
    events.onClose(endReason ?? `${ending}${denied}${lastLine ? ` It last wrote: ${lastLine}` : ''}`);
    closed.resolve();
  });

  return {
    kind: 'stdio',
    sandboxed,
    async send(message) {
      if (child.stdin.writableLength > MOST_MESSAGE_BYTES)
        kill('stopped reading its input, and was stopped.');
      if (endReason === undefined && child.stdin.writable) {
        tree.noticeActivity();
        reader.noteSent(message);
        const line = `${JSON.stringify(message)}\n`;
        // Queued lines are written together, so only for a lone one does a broken pipe show that it never arrived.
        if (message.method !== 'tools/call' || child.stdin.writableLength > 0)
          return void child.stdin.write(line);
        const error = await new Promise((resolve) => child.stdin.write(line, resolve));
        if (codeOf(error) === 'EPIPE') throw new Lost('has exited.', { mayHaveRun: false });
      } else {
        throw new Lost(endReason ?? 'has exited.', { mayHaveRun: false });
      }
    },
    close() {
      endReason ??= 'was stopped.';
      return (stopping ??= tree
        .stop(GRACE_MS)
        .then(() => closed.promise)
        .then(() => sandboxed?.released));
    },
  };
}
