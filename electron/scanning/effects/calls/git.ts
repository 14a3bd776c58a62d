import { local, remote, worstOf, type Irreversible } from './irreversible.ts';

/** Stands for a part of a command's word that is known only when it runs, such as a variable. */
export const UNKNOWN = '\0';

export interface Branches {
  /** Each branch that may be checked out, or `UNKNOWN`. */
  current: string[];
  defaultBranch: string | null;
}

export const FORCE_PUSH = remote('a force push');
export const PUSH_OF_ALL = remote('a push of all branches');
const DEFAULT_PUSH = remote('a push to the default branch');
const UNCLEAR_PUSH = remote('a push that may change the default branch');
const REMOTE_BRANCH_DELETE = remote('a delete of a remote branch or tag');

const OPTION_WITH_VALUE = /^(?:-[Cc]|--(?:git-dir|work-tree|namespace|config-env|attr-source))$/;
const PUSH_OPTION_WITH_VALUE = /^(?:-[a-z]*o|--(?:push-option|repo|receive-pack|exec|recurse-submodules))$/;
/** Settings that change what a command means, or where a push goes. */
const REDIRECTING_SETTING =
  /^(?:--config-env=)?(?:alias\.|push\.|include|remote\..*\.(?:push|mirror)|branch\..*\.merge)/i;

export function isDefaultBranch(ref: string, defaultBranch: string | null): boolean {
  const name = ref
    .trim()
    .toLowerCase()
    .replace(/^(?:refs\/)?(?:heads\/|(?:remotes\/)?(?:origin|upstream)\/)/, '');
  return ['main', 'master', 'trunk', defaultBranch?.toLowerCase()].includes(name);
}

/** One `[+]source[:destination]` of a push. */
export function judgeRefspec(refspec: string, branches: () => Branches): Irreversible | undefined {
  const spec = refspec.trim();
  if (spec.startsWith('+')) return FORCE_PUSH;
  if (spec === ':') return PUSH_OF_ALL;
  if (spec.startsWith(':')) return REMOTE_BRANCH_DELETE;
  if (spec.includes(UNKNOWN)) return UNCLEAR_PUSH;
  const destination = spec.slice(spec.lastIndexOf(':') + 1);
  if (destination.includes('*')) return destination.startsWith('refs/tags/') ? undefined : PUSH_OF_ALL;
  if (destination.includes('@{')) return UNCLEAR_PUSH;
  const { current, defaultBranch } = branches();
  const names = /^(?:HEAD|@|)$/i.test(destination) ? current : [destination];
  if (names.some((name) => isDefaultBranch(name, defaultBranch))) return DEFAULT_PUSH;
  return names.some((name) => name.includes(UNKNOWN)) ? UNCLEAR_PUSH : undefined;
}

export function judgePushOption(word: string): Irreversible | undefined {
  if (hasOption([word], 'f', 'force', 'force-with-lease')) return FORCE_PUSH;
  if (hasOption([word], 'd', 'delete', 'prune')) return REMOTE_BRANCH_DELETE;
  if (hasOption([word], '', 'mirror', 'all', 'branches')) return PUSH_OF_ALL;
  return /auto_merge|merge_when/.test(word) ? remote('an automatic merge') : undefined;
}

/** The words after `git`. What a command checks out is added to `branches`, for the commands after it. */
export function judgeGit(words: string[], branches: () => Branches): Irreversible | undefined {
  let at = 0;
  while (words[at]?.startsWith('-')) at += OPTION_WITH_VALUE.test(words[at] ?? '') ? 2 : 1;
  const options = words.slice(0, at);
  const [command = '', ...rest] = words.slice(at);
  const isRedirected = [...options, ...(command === 'config' && rest.length > 1 ? rest : [])].some((word) =>
    REDIRECTING_SETTING.test(word),
  );
  if (isRedirected || command.includes(UNKNOWN)) return remote('a git command that may push');
  if (options.some((word) => /^(?:-C|--git-dir)/.test(word))) branches().current.push(UNKNOWN);
  if (/^(?:push|send-pack|http-push)$/.test(command)) return judgePush(rest, branches);
  if (/^(?:subtree|lfs)$/.test(command) && rest[0] === 'push') return judgePush(rest.slice(1), branches);
  if (/^(?:checkout|switch|symbolic-ref|rebase|branch)$/.test(command))
    branches().current.push(...checkedOutBy(command, rest));
  return judgeLocalGit(command, rest);
}

function checkedOutBy(command: string, words: string[]): string[] {
  const names = words
    .filter((word) => !/^-./.test(word))
    .map((name) => (/^-$|@\{/.test(name) ? UNKNOWN : name));
  if (command === 'branch') return hasOption(words, 'mM', 'move') ? names : [];
  if (command === 'rebase') return names.slice(1);
  // The start point of a new branch is not checked out.
  return hasOption(words, 'bBcC') ? names.slice(0, 1) : names;
}

function judgePush(words: string[], branches: () => Branches): Irreversible | undefined {
  const [repository = '', ...refspecs] = words.filter(
    (word, at) => !word.startsWith('-') && !PUSH_OPTION_WITH_VALUE.test(words[at - 1] ?? ''),
  );
  if (refspecs.length === 0 && !words.includes('--tags')) refspecs.push('HEAD');
  return worstOf([
    ...words.map(judgePushOption),
    ...refspecs.map((refspec) => judgeRefspec(refspec, branches)),
    repository.includes(UNKNOWN) ? UNCLEAR_PUSH : undefined,
  ]);
}

function judgeLocalGit(command: string, words: string[]): Irreversible | undefined {
  const [first = ''] = words;
  if (command === 'merge') return words.includes('--abort') ? undefined : local('a merge');
  if (command === 'reset') return hasOption(words, '', 'hard') ? local('a hard reset') : undefined;
  if (command === 'clean')
    return hasOption(words, 'n', 'dry-run') ? undefined : local('a delete of untracked files');
  if (/^(?:branch|tag|update-ref)$/.test(command) && hasOption(words, 'dD', 'delete'))
    return local('a delete of a local branch or tag');
  if (/^(?:rm|prune|filter-branch|filter-repo)$/.test(command)) return local('a delete');
  if (
    /^(?:stash|worktree|reflog)$/.test(command) &&
    /^(?:drop|clear|remove|prune|expire|delete)$/.test(first)
  )
    return local('a delete');
  if (command === 'restore' || (command === 'checkout' && (words.includes('--') || words.includes('.'))))
    return local('a discard of local changes');
  const canForce = /^(?:checkout|switch|branch|tag|mv|add)$/.test(command);
  return canForce && hasOption(words, 'f', 'force') ? local('a forced change') : undefined;
}

/** Git takes short options in a cluster, and any start of a long one. */
function hasOption(words: string[], letters: string, ...names: string[]): boolean {
  return words.some((word) => {
    const long = /^--([^=]+)/.exec(word)?.[1];
    if (long) return names.some((name) => name.startsWith(long));
    const cluster = /^-([A-Za-z\d]+)/.exec(word)?.[1] ?? '';
    return letters.split('').some((letter) => cluster.includes(letter));
  });
}
