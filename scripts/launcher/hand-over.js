import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { say } from './messages.js';
import { forwardSignals } from './run-step.js';

/**
 * Gives this process's place to another Node: its streams, its signals and its exit status.
 * @param {string} node
 * @param {string[]} args
 */
export function handOver(node, args) {
  if (process.platform !== 'win32') process.execve?.(node, [node, ...args], process.env);

  const child = spawn(node, args, {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, GATEHOUSE_FOLLOW_LAUNCHER: '1' },
  });
  const stopForwarding = forwardSignals(child);
  child.once('error', (error) => {
    say(`Could not start ${node}: ${error.message}. Delete its folder to have it fetched again.`);
    process.exit(1);
  });
  child.once('exit', (status, signal) => {
    stopForwarding();
    if (signal) process.kill(process.pid, signal);
    process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
  });
}

/** The other half: a launcher that is killed outright forwards nothing, but its channel closes. */
export function followLauncher() {
  if (!process.env.GATEHOUSE_FOLLOW_LAUNCHER) return;
  delete process.env.GATEHOUSE_FOLLOW_LAUNCHER;
  const stop = () => process.kill(process.pid, 'SIGTERM');
  if (!process.connected) stop();
  process.once('disconnect', stop);
  process.channel?.unref();
}
