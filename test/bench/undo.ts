// Measures what snapshots add to a writing call. docs/figures.md gives the method.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { openSnapshots, writeFiles } from '../support/undo.ts';
import { median } from './speed/measure.ts';

const FILES_PER_FOLDER = 20;
const CALLS = 50;

const { values } = parseArgs({ options: { files: { type: 'string' } } });
const print = (line) => process.stdout.write(`${line}\n`);
const nameOf = (index) => {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `${folder % 100}/${folder}/${index}.txt`;
};

async function timed(work) {
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(cpu);
  return { ms: performance.now() - started, cpuMs: (user + system) / 1000 };
}

async function measure(files, root) {
  const [home, project] = [join(root, 'home'), join(root, 'project')];
  const write = (index) => writeFiles(project, { [nameOf(index)]: randomBytes(512).toString('hex') });
  const storedBytes = () => statSync(join(home, 'snapshots/snapshots.db')).size;
  for (let index = 0; index < files; index++) write(index);
  let engine = openSnapshots(home);
  const snapshot = async () => (await engine.begin(project)).end();
  const report = (label, { ms, cpuMs }) =>
    print(`  ${label}: ${ms.toFixed(0)} ms (CPU ${cpuMs.toFixed(0)} ms)`);
  print(`${files.toLocaleString('en-US')} files of 1 KB`);

  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  report('First snapshot', await timed(snapshot));
  delay.disable();
  print(
    `  Event loop delay meanwhile: p99 ${(delay.percentile(99) / 1e6).toFixed(0)} ms, longest ${(delay.max / 1e6).toFixed(0)} ms`,
  );
  await engine.snapshots.close();
  const firstBytes = storedBytes();
  print(`  Store: ${(firstBytes / 2 ** 20).toFixed(0)} MB`);

  engine = openSnapshots(home);
  report('First call after a restart, which walks the folder', await timed(snapshot));
  for (const changed of [1, 100]) {
    const times = [];
    for (let call = 0; call < (changed === 1 ? CALLS : 5); call++) {
      let recording;
      const before = await timed(async () => (recording = await engine.begin(project)));
      for (let count = 0; count < changed; count++) write((call * 397 + count * 101) % files);
      times.push(before.ms + (await timed(() => recording.end())).ms);
    }
    print(
      `  Added to a call that writes ${changed}: median ${median(times).toFixed(1)} ms, slowest ${Math.max(...times).toFixed(1)} ms`,
    );
  }
  const [last] = await engine.snapshots.list({ limit: 1 });
  report('Undo of 100 files', await timed(() => engine.undo(last)));
  await engine.snapshots.close();
  print(
    `  Store grew by ${((storedBytes() - firstBytes) / 1024 / (CALLS + 500)).toFixed(1)} KB for each file written`,
  );
}

for (const files of values.files === undefined ? [20_000, 200_000] : [Number(values.files)]) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'gatehouse-bench-')));
  await measure(files, root).finally(() => rmSync(root, { recursive: true }));
}
