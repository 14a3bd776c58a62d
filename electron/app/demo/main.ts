// The demo's host, a process of its own so that its environment can name a made-up user. `launch.ts` starts it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Presenter } from '../../base/presenter.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { startHost, type RunningHost } from '../host.ts';
import type { DemoEvent } from './events.ts';
import { askNewcomer, SCENES } from './scenes.ts';
import { setStage } from './stage.ts';

const READING_MS = 1500;
/** A prompt covers the dashboard, so that comes first. */
const LOOKING_MS = 8000;

const [folder, mode] = process.argv.slice(2);
if (folder === undefined || !process.send) throw new Error('Start the demo with "gatehouse demo".');
const home = join(folder, 'gatehouse');
const attended = mode === 'attended';

const stop = Promise.withResolvers<void>();
for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, () => stop.resolve());
if (!process.connected) stop.resolve();

const tell = (event: DemoEvent) => new Promise((sent) => process.send?.(event, sent));

const presenter: Presenter = {
  showWindow: () => Promise.reject(new UserError("Use the link in the demo's terminal.")),
  openUrl: () => Promise.reject(new UserError('The demo opens no outside pages.')),
  showWaiting() {},
};

async function play(host: RunningHost): Promise<void> {
  await using stage = await setStage(host, home);
  for (const scene of SCENES) {
    await tell({ event: 'scene', id: scene.id, title: scene.title, happened: await scene.play(stage) });
    if (attended) await setTimeout(READING_MS);
  }
  await tell({ event: 'finished' });
  if (!attended) return;
  await tell({ event: 'ready', home, uiUrl: host.makeSignInLink() });
  await setTimeout(LOOKING_MS);
  await tell({ event: 'asking' });
  await tell({ event: 'answered', happened: await askNewcomer(stage) });
  await stop.promise;
}

try {
  const host = await startHost({ home, port: 0, nodePath: process.execPath, presenter });
  await Promise.race([play(host), stop.promise]).finally(() => host.close());
} catch (error) {
  await tell({ event: 'failed', message: messageOf(error) });
  process.exitCode = 1;
}
// The command removes the folder, unless it was killed first.
if (!process.connected) rmSync(folder, { recursive: true, force: true });
process.exit();
