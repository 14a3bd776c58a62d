import { spawn } from 'node:child_process';
import { windowsProgram } from '../../base/paths.ts';
import { logFailure } from '../../base/user-error.ts';

/** A process that waits for its pipe from the host to close, which happens however the host ends. */
export interface Watchdog {
  /** The process groups to end then. */
  watch(groups: number[]): void;
  /** Called once the program has ended. */
  release(): void;
}

/** In a program's environment, with a value of its own. */
export const MARK_VARIABLE = 'PROCESS_TREE_ID';

// A host can die after it starts a program and before it tells of it. On Linux the mark still leads there.
const POSIX_SCRIPT = `while read -r line; do groups=$line; done
if [ -z "$groups" ]; then
  [ -n "$1" ] || exit
  sleep 1
  groups=$(grep -ls "${MARK_VARIABLE}=$1" /proc/[0-9]*/environ | sed 's/[^0-9]//g; s/^/-/')
fi
kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups`;

const WINDOWS_SCRIPT = `process.stdin.resume().on('close', () =>
  require('node:child_process').execFile(process.argv[1], ['-NoProfile', '-Command', process.argv[2]], { windowsHide: true }))`;

/** Start it before the program that carries `mark`, if one does. */
export function startPosixWatchdog(mark = ''): Watchdog & { isGone(): boolean } {
  const child = start('/bin/sh', ['-c', POSIX_SCRIPT, 'watchdog', mark], { PATH: '/usr/bin:/bin' });
  return {
    watch: (groups) => void child.stdin?.write(`${groups.map((group) => -group).join(' ')}\n`),
    release: () => void child.kill('SIGKILL'),
    isGone: () => child.exitCode !== null || child.signalCode !== null,
  };
}

/** Windows ends the host's own children with it. Theirs live on, but keep the id of their dead parent. */
export function startWindowsWatchdog(pid: number, startedAt: number, nodePath: string): Watchdog {
  const sweep = [
    `$since = [DateTimeOffset]::FromUnixTimeMilliseconds(${startedAt}).LocalDateTime`,
    // If the id has gone to another program, those children are not ours.
    `$current = Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}'`,
    `if ($current -and $current.CreationDate -gt $since.AddSeconds(2)) { exit }`,
    `Get-CimInstance Win32_Process -Filter 'ParentProcessId=${pid}' | Where-Object CreationDate -ge $since | ForEach-Object { & (Join-Path $env:SystemRoot 'System32\\taskkill.exe') /PID $_.ProcessId /T /F }`,
  ].join('; ');
  const powershell = windowsProgram('WindowsPowerShell\\v1.0\\powershell.exe');
  const child = start(nodePath, ['-e', WINDOWS_SCRIPT, powershell, sweep], process.env);
  return { watch: () => undefined, release: () => void child.stdin?.end() };
}

function start(program: string, args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(program, args, {
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  child.on('error', (error) => logFailure('watch over a program that it started', error)).unref();
  child.stdin?.on('error', () => undefined);
  return child;
}
