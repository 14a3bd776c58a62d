import { isRecord } from '#shared/is-record.ts';
import type { Effect } from '#shared/posture.ts';
import { callOf, isOn, textsOf, type Call } from './calls/call.ts';
import { UNKNOWN, type Branches } from './calls/git.ts';
import { PAYMENT, PERMISSIONS, remote, worstOf, type Irreversible } from './calls/irreversible.ts';
import { deletes, modesOf, onlyLooks, onlyWrites, wordsOfMode } from './calls/modes.ts';
import { isGitPush, isHosted, judgeNamedAction } from './calls/named-actions.ts';
import { isKnownProgram } from './calls/programs.ts';
import { judgeArgv, judgeCode, judgeShell } from './calls/shell.ts';
import { isPlainSelect, judgeSql } from './calls/sql.ts';
import { isOutputFile, LANGUAGE } from './parameter-effect.ts';
import { writesOnlyIfAsked } from './text-effect.ts';

export type { Irreversible };

export interface CallFacts {
  /** The tool's own name, without its server's. */
  name: string;
  description?: string | undefined;
  inputSchema: Record<string, unknown>;
  /** The tool's worst case. */
  effect: Effect;
  args: unknown;
  isContained: boolean;
  isReadOnlyConnection: boolean;
  /** The local repository that the call names. It is asked only for git's work, and once. */
  repository?: (() => { branch: string | null; defaultBranch: string | null } | undefined) | undefined;
}

export interface CallEffect {
  effect: Effect;
  irreversible: Irreversible | null;
}

export const COMMAND_KEY = /^(?:(?:shell|bash|cli|git) )?(?:commands?|cmd|command line|script)$/;
const CODE_KEY = /^(?:\w+ )?(?:code|script|function|expression|stdin)$/;
const SAYS_READ_ONLY =
  /(?<!\b(?:not|non|unless|if|in|or|when)\b[^.]{0,30})\bread[- ]?only\b(?! mode)|^read query\b/i;

/** What one call does, judged from its arguments. Where they leave it open, the worse is assumed. */
export function effectOfCall(facts: CallFacts): CallEffect {
  const call = callOf(facts.name, facts.description ?? '', facts.inputSchema, facts.args);
  const statements = statementsOf(call, facts.effect);
  const effect = effectOf(call, facts, statements);
  if (effect === 'read') return { effect, irreversible: null };

  let known: Branches | undefined;
  const branches = () => {
    const repository = known ? undefined : facts.repository?.();
    known ??= { current: [repository?.branch ?? UNKNOWN], defaultBranch: repository?.defaultBranch ?? null };
    return known;
  };
  const isLocal = isOnLocalFiles(call, facts.isContained);
  const action = judgeNamedAction(call, isLocal, branches);
  // A push tool can destroy only because it can force or delete.
  if (effect === 'destroy' && isGitPush(call) && !action && !deletes(call))
    return { effect: 'write', irreversible: null };
  const found = worstOf([
    ...(facts.effect === 'execute' ? judgeCommands(call, facts.args, branches) : []),
    ...statements.map((statement) => judgeSql(statement, isLocal)),
    action,
    effect === 'destroy' || deletes(call) ? { what: deleteOf(call, isLocal), isLocal } : undefined,
    effect === 'admin' ? adminChangeOf(call) : undefined,
  ]);
  const isDryRun = call.args.some(
    ({ key, value, declared }) => declared && key === 'dry run' && value === true,
  );
  return { effect, irreversible: found && !(isDryRun && found.isLocal) ? found : null };
}

function effectOf(call: Call, facts: CallFacts, statements: string[]): Effect {
  const { effect } = facts;
  if (statements.length > 0 && !statements.every(isPlainSelect))
    return effect === 'read' ? 'execute' : effect;
  const savesFile = call.args.some(
    (argument) => isOn(argument) && argument.declared && isOutputFile(argument.declared),
  );
  if (effect === 'read') return savesFile ? 'write' : 'read';
  if (deletes(call)) return effect === 'execute' ? effect : 'destroy';
  const takesCode = call.args.some(
    ({ key, declared }) => (COMMAND_KEY.test(key) || CODE_KEY.test(key)) && !declared?.choices.length,
  );
  if (savesFile || takesCode) return effect;
  if (statements.length > 0) {
    const opening = `${call.words.join(' ')}. ${call.description.slice(0, 200)}`;
    const isSafe = facts.isContained || facts.isReadOnlyConnection || SAYS_READ_ONLY.test(opening);
    // A tool that stores a query, or makes a view of it, writes whatever the query is.
    const onlyRuns =
      effect === 'execute' && !/\b(?:create|save|export|schedule|add|update)\b/.test(call.words.join(' '));
    return isSafe && onlyRuns ? 'read' : effect;
  }
  if (onlyLooks(call) || (effect === 'write' && writesOnlyIfAsked({ ...call, name: facts.name })))
    return 'read';
  return effect === 'destroy' && onlyWrites(call) ? 'write' : effect;
}

function statementsOf({ args, words, description }: Call, effect: Effect): string[] {
  const name = words.join(' ');
  const runsQueries =
    (effect === 'execute' || /\b(?:query|sql)$/.test(name)) &&
    !/\bgraphql\b/i.test(`${name} ${description}`) &&
    (effect === 'execute' ||
      (/sql/i.test(`${name} ${description}`) && LANGUAGE.test(`${name} ${description}`)));
  const statements = textsOf(
    args,
    runsQueries ? /\b(?:sql|query|queries|statements?|cypher)$/ : /^sql(?: \w+)?$/,
  );
  // A linter or a planner takes a statement without running it.
  return effect === 'read' && !runsQueries ? [] : statements;
}

function judgeCommands(call: Call, args: unknown, branches: () => Branches): (Irreversible | undefined)[] {
  const lists = Object.entries(isRecord(args) ? args : {}).flatMap(([key, value]) =>
    /^(?:command|cmd|argv|args|arguments)$/i.test(key) && Array.isArray(value) ? [value.map(String)] : [],
  );
  const isShell = /\b(?:shell|bash|terminal|command|process)/i.test(
    `${call.words.join(' ')} ${call.description.slice(0, 200)}`,
  );
  const key = isShell
    ? new RegExp(`${COMMAND_KEY.source}|^(?:input|keys|text|program|executable)$`)
    : /^(?:commands?|cmd)$/;
  const rest = textsOf(call.args, /^(?:args|arguments|flags|options)$/);
  const given = textsOf(call.args, key);
  // A tool such as `git` or `run_kubectl` takes what follows the program's name.
  const program = call.words.find(isKnownProgram);
  const lines = (given.length > 0 ? given : ['']).map((line) => [line, ...rest].join(' ').trim());
  return [
    ...lists.map((words) => judgeArgv([...(given.length === 1 ? given : []), ...words], branches)),
    ...lines.map((line) => judgeShell(line, branches, textsOf(call.args, /^stdin$/).join('\n'))),
    ...(program ? lines : []).map((line) => judgeShell(`${program} ${line}`, branches)),
    ...textsOf(call.args, CODE_KEY).map((code) => judgeCode(code, branches)),
  ];
}

function isOnLocalFiles(call: Call, isContained: boolean): boolean {
  if (isHosted(call) || isGitPush(call)) return false;
  return (
    isContained ||
    call.words[0] === 'git' ||
    textsOf(call.args, /\bpaths?$/).some((path) => /^(?:[/~.]|[a-z]:\\)/i.test(path))
  );
}

function deleteOf(call: Call, isLocal: boolean): string {
  const words = [...call.words, ...modesOf(call).flatMap(wordsOfMode)];
  if (words.includes('reset')) return words.includes('hard') ? 'a hard reset' : 'a reset';
  if (isGitPush(call)) return 'a delete of a remote branch or tag';
  return isLocal ? 'a delete' : 'a remote delete';
}

function adminChangeOf({ words }: Call): Irreversible {
  const name = words.join(' ');
  if (
    /\b(?:money|fund|pay|refund|invoice|billing|transaction|wallet|trade|charge|coupon|order|deposit|stake|bid|mint)/.test(
      name,
    )
  )
    return PAYMENT;
  return /\b(?:secret|password|credential|token|key)/.test(name)
    ? remote('a change of credentials')
    : PERMISSIONS;
}
