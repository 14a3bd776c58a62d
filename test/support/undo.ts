import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Changes } from '../../electron/base/changes.ts';
import { SecretList } from '../../electron/runtime/sandbox/secret-list.ts';
import { Mask } from '../../electron/scanning/masking/mask.ts';
import { Snapshots } from '../../electron/snapshots/snapshots.ts';

/** The engine without a host, which is quick to start and to kill. Its audit rows are kept in `logged`. */
export function openSnapshots(home, limits = {}) {
  const settings = { days: 14, megabytes: 5120, ...limits };
  const logged = [];
  const snapshots = new Snapshots({
    home,
    key: Buffer.alloc(32, 1),
    settings: () => settings,
    secretList: new SecretList(),
    audit: { append: (row) => logged.push(row) },
    changes: new Changes(),
    mask: new Mask(),
  });
  return { settings, logged, ...driving(snapshots) };
}

export function driving(snapshots) {
  const begin = (folders, agent = 'ada', signal = new AbortController().signal, conversation = agent) =>
    snapshots.begin({
      callId: randomUUID(),
      conversation,
      agent,
      tool: 'write',
      folders: [folders].flat(),
      signal,
    });
  return {
    snapshots,
    begin,
    /** Runs `work` as a call, and returns the newest change. */
    call: async (folders, work, agent) => {
      const recording = await begin(folders, agent);
      await work();
      await recording.end();
      return (await snapshots.list({ limit: 1 }))[0];
    },
    undo: async (which, options) => snapshots.undo(await snapshots.select(which, options), 'window'),
  };
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Every file, link and folder outside `.git`, with its mode and bytes. */
export function treeOf(folder, prefix = '') {
  const entries = readdirSync(join(folder, prefix)).flatMap((name) => {
    const [key, path] = [join(prefix, name), join(folder, prefix, name)];
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (name === '.git') return [];
    if (stats.isSymbolicLink()) return [[key, `link ${readlinkSync(path)}`]];
    if (stats.isFile()) return [[key, `${mode} ${readFileSync(path, 'latin1')}`]];
    return [[key, `folder ${mode}`], ...Object.entries(treeOf(folder, key))];
  });
  return Object.fromEntries(entries);
}

const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export function shell(folder, script) {
  const env = { ...GIT_ENV, GIT_CEILING_DIRECTORIES: dirname(folder) };
  return execFileSync('sh', ['-ec', script], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
}

/** HEAD, local refs, index and stash, as git reports them. Throws if an object that they need is missing. */
export function gitStateOf(folder) {
  return shell(
    folder,
    `git fsck --connectivity-only --no-dangling --no-reflogs; cat .git/HEAD; git ls-files --stage
     git for-each-ref refs/heads refs/tags refs/stash; git stash list --format=%H`,
  );
}
