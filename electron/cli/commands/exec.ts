import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { HOOK_NAMES } from '#shared/client-hooks.ts';
import { openHostStream } from '../../api/hooks/host-stream.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { UserError } from '../../base/user-error.ts';
import { NO_BODY, writeFrame } from '../../runtime/frames.ts';
import { resolveHome } from '../../storage/home.ts';
import { withListeningHost } from '../common/listening-host.ts';
import { collectPath, type GrantOptions } from './server-grants.ts';

export function addExecCommands(program: Command): void {
  program
    .command('exec')
    .description(
      'run a command in the OS sandbox: it can change this project, can be undone, and asks before it connects',
    )
    .argument('<command...>', 'the program and its arguments, after --')
    .option('--read <path>', 'also let it read this; repeatable', collectPath)
    .option('--write <path>', 'also let it write this; repeatable', collectPath)
    .option(
      '--host <host>',
      'let it connect to HOST[:PORT]; repeatable',
      (host, earlier: string[] | undefined) => [...(earlier ?? []), host],
    )
    .showHelpAfterError('The command goes after --. Add --help to see how it is used.')
    .action((command: string[], grants: GrantOptions) =>
      withListeningHost(async (control, isTemporary) => {
        await run(command, grants);
        if (isTemporary === true && (await control.approvals.list.query()).some(({ diff }) => diff !== null))
          throw new UserError(
            'The change cannot wait for approval, because Gatehouse is not running. Start it, and run the command again.',
          );
      }, 0),
    );

  // bin/gatehouse.js runs this one without loading the other commands.
  program
    .command('hook')
    .description('answer the hook event on stdin; "agent connect CLIENT --hooks" installs it')
    .argument('<client>', Object.values(HOOK_NAMES).join(', '))
    .option('--agent <name>', 'the agent that the client acts as', 'default')
    .option('--server <name>', "Gatehouse's name among the client's MCP servers", 'gatehouse')
    .option('--mark <word>', 'for Gemini CLI, the word by which its policy file knows an allowed call')
    .option('--home <folder>', 'the data folder, in place of GATEHOUSE_HOME')
    .action(() => import(pathToFileURL(join(INSTALLATION.workerDir, 'hook.cjs')).href));
}

async function run(
  command: string[],
  { read = [], write = [], host: hosts = [] }: GrantOptions,
): Promise<void> {
  const { promise: exited, resolve, reject } = Promise.withResolvers<number>();
  const { stdin } = process;
  const socket = await openHostStream(resolveHome(), (message, body) => {
    if (message.type === 'read') stdin.resume();
    else if (message.type === 'exit') resolve(message.code);
    else if (message.type === 'failure') reject(new UserError(message.message));
    else if (message.type === 'output') {
      const stream = message.fd === 1 ? process.stdout : process.stderr;
      if (!stream.write(body, () => socket.resume())) socket.pause();
    }
  });
  socket.on('close', () => reject(new UserError('Gatehouse stopped while the command ran.')));
  void writeFrame(socket, {
    type: 'exec',
    command,
    cwd: process.cwd(),
    env: process.env,
    read,
    write,
    hosts,
  });
  stdin.on('data', (bytes: Buffer) => void (stdin.pause() && writeFrame(socket, { type: 'input' }, bytes)));
  stdin.on('end', () => void writeFrame(socket, { type: 'input' }, NO_BODY));
  // A second signal ends this process, and with it the sandbox.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => void writeFrame(socket, { type: 'signal', signal }));
  process.exitCode = await exited.finally(() => stdin.destroy());
}
