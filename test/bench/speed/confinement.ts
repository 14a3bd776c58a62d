import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addServer, newHome, startGatehouse } from './gatehouse.ts';
import { latencies, sideBySide, timed } from './measure.ts';
import { callerOf, residentMegabytes, ROOT } from './programs.ts';

const FILESYSTEM = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const SERVERS_WEIGHED = 8;

/** A repository of 1,000 files in 100 folders, with a secret and some protected files. */
function newProject(stack) {
  const project = newHome(stack);
  for (let index = 0; index < 1000; index++) {
    const folder = join(project, `src/part-${index % 100}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${index}.js`), 'export {};\n');
  }
  for (const name of ['.env', 'package.json', 'AGENTS.md', 'notes.txt'])
    writeFileSync(join(project, name), '{}');
  execFileSync('git', ['init', '-q', project]);
  return project;
}

async function addFilesystem(stack, { control }, name, enabled) {
  const project = newProject(stack);
  const { sandbox } = await addServer(control, name, [FILESYSTEM, project], {
    config: { sandbox: { enabled } },
    accept: { approval: 'none' },
  });
  if (sandbox.enforced !== enabled) throw new Error(sandbox.summary);
  return join(project, 'notes.txt');
}

/** Median milliseconds of the filesystem server, `confined` and `free`, in one host. */
export async function confinementTimes(stack) {
  const gatehouse = await startGatehouse(stack, {});
  const paths = {
    confined: await addFilesystem(stack, gatehouse, 'confined', true),
    free: await addFilesystem(stack, gatehouse, 'free', false),
  };
  const profile = { tools: ['*'], ratePerMinute: 10_000_000, maxRisk: 'L5', flowGuard: 'watch' };
  const { token } = await gatehouse.control.agents.add.mutate({ name: 'writer', profile });
  async function calls(tool, args) {
    const callerFor = (name) =>
      callerOf(stack, { ...gatehouse, token }, `${name}_${tool}`, { path: paths[name], ...args });
    return latencies({ confined: await callerFor('confined'), free: await callerFor('free') }, 25, 0, 40);
  }
  const restart = async (name) => [await timed(() => gatehouse.control.servers.restart.mutate({ name }))];
  return {
    read: await calls('read_text_file', {}),
    write: await calls('write_file', { content: 'hello' }),
    start: await sideBySide({ confined: 'confined', free: 'free' }, restart),
  };
}

/** What a host and its processes weigh for each server, beyond a host with as many servers that are not confined. */
export async function confinementMegabytes(stack) {
  async function weigh(enabled) {
    const gatehouse = await startGatehouse(stack, {});
    for (let index = 0; index < SERVERS_WEIGHED; index++)
      await addFilesystem(stack, gatehouse, `files${index}`, enabled);
    return residentMegabytes(gatehouse.program.pid);
  }
  return ((await weigh(true)) - (await weigh(false))) / SERVERS_WEIGHED;
}
