import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { NO_PROGRAM_GRANTS } from '#shared/program-grants.ts';
import { OsSandbox } from '../../electron/runtime/sandbox/os-sandbox.ts';
import { userMachine } from './probe.ts';

/** The OS sandbox alone, on a user's machine. A program can write the project, and runs in it. */
export function sandboxOn(machine = userMachine()) {
  const home = join(machine.user, '.gatehouse');
  const workerDir = join(import.meta.dirname, '../../dist/worker');
  const sandbox = new OsSandbox({ home, nodePath: process.execPath, workerDir, ownPort: () => null });
  const putBack = [];
  const events = { onDenial() {}, onPutBack: (change) => void putBack.push(change) };
  const guard = {
    ...events,
    effect: 'write',
    paths: () => [],
    expects: () => false,
    judgeConnection: async () => 'denied',
  };

  async function start([file, ...args], { grants, env, own, cwd = machine.project } = {}) {
    const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
    const program = await sandbox.start(
      {
        command: { file, args, cwd, env: { PATH, HOME: machine.user, ...env } },
        grants: { ...NO_PROGRAM_GRANTS, write: [machine.project], ...grants },
        own: { home: join(home, 'servers/own'), temp: join(home, 'servers/.own'), ...own },
      },
      events,
    );
    const { stdin, stdout, stderr } = program.process.child;
    let output = '';
    let onOutput;
    for (const pipe of [stdout, stderr])
      pipe.on('data', (data) => {
        output += data;
        onOutput?.();
      });
    const stop = () => (program.process.kill(), program.released);
    onTestFinished(stop);
    const ask = (line) =>
      new Promise((resolve) => {
        output = '';
        onOutput = () => output.includes('DONE') && resolve(output.replace('DONE\n', ''));
        stdin.write(`${line}\n`);
      });
    return {
      program,
      stop,
      output: () => output,
      ask,
      call: (line) => program.during(guard, () => ask(line)),
    };
  }

  return {
    ...machine,
    home,
    sandbox,
    events,
    putBack,
    start,
    readHome: (name) => readFileSync(join(machine.user, name), 'utf8'),
    /** A shell that stays, and runs each line that it is sent as a call. */
    shell: async (options) => {
      const started = await start(
        ['/bin/sh', '-c', 'while read -r line; do (eval "$line") 2>&1; echo DONE; done'],
        options,
      );
      await started.ask('true');
      return started;
    },
    /** One call, which lasts as long as its program. */
    run: async (command, options) => {
      const { program, output } = await start(
        Array.isArray(command) ? command : ['/bin/sh', '-c', command],
        options,
      );
      await program.during(guard, () => program.released);
      return output();
    },
  };
}
