import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { INSTALLATION } from '../../base/installation.ts';
import type { DemoEvent } from './events.ts';

const HOST_PROGRAM = join(INSTALLATION.root, 'dist/host/demo-host.js');
/** What programs need to start. The user's keys, proxies and config locations stay behind. */
const PASSED_ON = /^(?:PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG|TZ|GATEHOUSE_BWRAP)$/i;

/** Runs the demo in a folder of its own, and removes that however it ends. Returns the exit status of its host. */
export async function runDemo(
  attended: boolean,
  onEvent: (event: DemoEvent) => void,
): Promise<number | null> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gatehouse-demo-')));
  try {
    const host = fork(HOST_PROGRAM, [folder, attended ? 'attended' : 'unattended'], {
      execArgv: [],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      env: {
        ...Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
        // The window can read and edit clients' configs, which it looks for here.
        HOME: folder,
        USERPROFILE: folder,
        GATEHOUSE_KEY_STORE: 'file',
      },
    });
    host.on('message', (event) => onEvent(event as DemoEvent));
    // Not `once`: npm passes Ctrl-C on a second time, which must not cut the clean-up short.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(signal, () => host.connected && host.disconnect());
    await once(host, 'exit');
    return host.exitCode;
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
