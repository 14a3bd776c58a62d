import { isDeepStrictEqual } from 'node:util';
import { fieldsOf } from '../../base/json.ts';

// Files that run, or instruct a model, later and outside any sandbox. A name that ends in / covers a folder.
export const PROTECTED = `
  .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin .config/fish/ .envrc
  .config/autostart/ .config/systemd/user/ Library/LaunchAgents/
  .git/hooks/ .git/config .git/config.worktree .git/commondir .gitconfig .gitmodules .config/git/ .husky/ .githooks/ .pre-commit-config.yaml lefthook.yml
  .github/workflows/ .github/actions/ .gitlab-ci.yml .circleci/ .buildkite/ azure-pipelines.yml bitbucket-pipelines.yml Jenkinsfile
  .vscode/tasks.json .vscode/launch.json .vscode/settings.json .vscode/mcp.json .idea/runConfigurations/ .zed/ .devcontainer/
  .mcp.json .claude/settings.json .claude/settings.local.json .claude/commands/ .claude/agents/ .claude/skills/ .claude/hooks/ .claude/rules/
  .cursor/mcp.json .cursor/hooks.json .cursor/rules/ .cursorrules .codex/config.toml .codex/hooks.json .gemini/settings.json .gemini/policies/ .codex/rules/ opencode.json
  .devin/mcp_config.json .devin/mcp_config.local.json .devin/config.json .devin/config.local.json .devin/rules/
  .windsurfrules .windsurf/rules/ .github/copilot-instructions.md CLAUDE.md CLAUDE.local.md AGENTS.md AGENTS.override.md GEMINI.md
  package.json .npmrc .yarnrc.yml .pnpmfile.cjs`
  .trim()
  .split(/\s+/);

/** These can turn a client's hooks off, and it may read them again at once. */
export const HOOK_SETTINGS =
  '.claude/settings.json .claude/settings.local.json .codex/config.toml .codex/hooks.json .gemini/settings.json .cursor/hooks.json'.split(
    ' ',
  );

const patternOf = (name: string) => RegExp.escape(name) + (name.endsWith('/') ? '.+' : '');
/** A submodule and a linked worktree each have a git folder of their own. */
const IN_INNER_GIT_FOLDER = String.raw`\.git/(?:modules|worktrees)/.+/(?:config|config\.worktree|commondir|hooks/.+)`;
const FILE = new RegExp(`/(?:${PROTECTED.map(patternOf).join('|')}|${IN_INNER_GIT_FOLDER})$`, 'is');
const PARENTS = new Set(
  PROTECTED.flatMap((name) => Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index))),
);
const FOLDER = new RegExp(`/(?:${Array.from(PARENTS, (name) => RegExp.escape(name)).join('|')})$`, 'i');
const HOOK_SAMPLE = /\/\.git\/(?:.+\/)?hooks\/[^/]+\.sample$/;

/** What git itself writes in ordinary work. None of it names a program or an address. */
const HARMLESS_GIT_KEY =
  /^(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)|branch\.(?:merge|rebase|description|vscode-merge-base)|remote\.(?:fetch|tagopt)|user\.(?:name|email)|pull\.(?:rebase|ff)|init\.defaultbranch)$/;

/** These run without anyone asking for it, and a person seldom touches them. */
const RARELY_EDITED =
  /\/(?:\.git|\.gitconfig|\.husky|\.githooks|\.bash\w+|\.profile|\.z(?:shrc|shenv|profile|login)|\.config\/(?:git|fish|autostart|systemd)|LaunchAgents)(?:\/|$)/i;

export function isRarelyEdited(path: string): boolean {
  return RARELY_EDITED.test(path);
}

export function isHookSettings(path: string): boolean {
  const slashed = path.replaceAll('\\', '/').toLowerCase();
  return HOOK_SETTINGS.some((name) => slashed.endsWith(`/${name}`));
}

export function isProtected(path: string): boolean {
  const slashed = path.replaceAll('\\', '/');
  return FILE.test(slashed) && !HOOK_SAMPLE.test(slashed);
}

/** A link or a file in the place of such a folder would lead its readers to files that are not protected. */
export function holdsProtected(path: string): boolean {
  return FOLDER.test(path);
}

/** The folder that a protected file belongs to, such as the repository of a hook. */
export function projectOf(path: string): string {
  return path.slice(0, (FILE.exec(path) ?? FOLDER.exec(path))?.index ?? path.lastIndexOf('/'));
}

/** Of `package.json` and git's configuration, only a part is protected. Undefined stands for no file. */
export function isHarmlessEdit(path: string, before: string | undefined, after: string | undefined): boolean {
  if (path.endsWith('/package.json')) return isDeepStrictEqual(scriptsOf(before), scriptsOf(after));
  // As `git worktree` adds and removes it.
  if (/\/\.git\/worktrees\/[^/]+\/commondir$/.test(path)) return after === undefined || after === '../..\n';
  if (path.endsWith('/.git/config') && after !== undefined) {
    const [was, now] = [before ?? '', after].map((text) => riskyGitLines(text, before === undefined));
    return isDeepStrictEqual(was, now);
  }
  return false;
}

/** Text that is not JSON stands for itself, since a package manager may read it differently. */
function scriptsOf(text = '{}'): unknown {
  try {
    return fieldsOf(JSON.parse(text.replace(/^\uFEFF/, ''))).scripts ?? {};
  } catch {
    return text;
  }
}

/** Every line that is not plainly harmless, with its section. A new repository may name its remote. */
function riskyGitLines(text: string, isNew: boolean): string[] {
  // After a continued line, a section header is not what it seems.
  if (/\\\r?\n/.test(text)) return [text];
  let section = '';
  return text.split('\n').flatMap((line) => {
    const header = /^\s*\[([\w.-]+(?: "[^"\\]*")?)\]\s*$/.exec(line);
    if (line.trimStart().startsWith('[')) section = header?.[1] ?? `unread ${line}`;
    if (header || /^\s*(?:[#;]|$)/.test(line)) return [];
    const [, name = '', value = ''] = /^\s*([\w-]+)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
    const key = `${section.split(' ')[0]}.${name}`.toLowerCase();
    const isHarmless =
      HARMLESS_GIT_KEY.test(key) ||
      (key === 'branch.remote' && /^[\w.-]+$/.test(value)) ||
      (key === 'remote.url' && isNew && !value.includes('::'));
    return isHarmless ? [] : [`${section} ${line.trim()}`];
  });
}
