import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
import type { Decider } from '#shared/approval-views.ts';
import { countOf } from '#shared/count.ts';
import type { UserRule } from '#shared/user-rules.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { realPathOf } from '../../base/real-path.ts';
import { mistakesError, readYaml } from '../../policy/user-rules/read-yaml.ts';
import { RuleSet } from '../../policy/user-rules/rule-set.ts';
import { rulesFileSchema, type WrittenRule } from '../../policy/user-rules/schema.ts';
import type { Database } from '../../storage/database.ts';
import { readFact, writeFact } from '../../storage/facts.ts';

const NO_RULES = 'rules: []\n';

/** Where the folders of rules that allow led when they were applied. If one has become a link, an agent may have made it one. */
type RealFolders = Map<string, string>;

/** The rules that the user has applied. Their file is kept as it was written, comments and all. */
export class UserRules {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  #realFolders: RealFolders;
  text: string;
  rules: WrittenRule[];
  set: RuleSet;

  constructor(database: Database, audit: AuditLog, changes: Changes) {
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    this.text = readFact(database, 'rules') ?? NO_RULES;
    this.rules = this.text === NO_RULES ? [] : rulesIn(this.text);
    this.#realFolders = new Map(JSON.parse(readFact(database, 'rule-folders') ?? '[]') as [string, string][]);
    this.set = this.setOf(this.rules);
  }

  /** These rules as they would match once applied. `used` collects their real folders. */
  setOf(rules: UserRule[], used: RealFolders = new Map()): RuleSet {
    return ruleSetOf(rules, (folder) => {
      const real = this.#realFolders.get(folder) ?? realPathOf(folder);
      used.set(folder, real);
      return real;
    });
  }

  /** Replaces all the rules, given as a list or as a file's text. */
  apply(given: string | WrittenRule[], by: Decider): void {
    const text = typeof given === 'string' ? given : stringify({ rules: given });
    if (text === this.text) return;
    const rules = rulesIn(text);
    const realFolders: RealFolders = new Map();
    const set = this.setOf(rules, realFolders);
    const only = (these: UserRule[], others: UserRule[]) => {
      const known = new Set(others.map((rule) => JSON.stringify(rule)));
      return these.filter((rule) => !known.has(JSON.stringify(rule)));
    };
    const change = { before: only(this.rules, rules), after: only(rules, this.rules) };
    const summary = `Applied ${countOf(rules.length, 'rule')}`;
    this.#audit.changePolicy({ action: 'rules.apply', summary, ...change, by }, () => {
      writeFact(this.#database, 'rules', text);
      writeFact(this.#database, 'rule-folders', JSON.stringify([...realFolders]));
    });
    this.#realFolders = realFolders;
    Object.assign(this, { text, rules, set });
    this.#changes.announce('rules');
  }
}

export function ruleSetOf(
  rules: UserRule[],
  realAllowedFolder: (folder: string) => string = realPathOf,
): RuleSet {
  const readerOf = (realOf: (folder: string) => string) => (folder: string) => {
    const whole = resolve(folder.replace(/^~(?=$|\/)/, () => homedir()));
    return [...new Set([whole, realOf(whole)])].map((path) => path.replaceAll('\\', '/'));
  };
  return new RuleSet(rules, readerOf(realPathOf), readerOf(realAllowedFolder));
}

function rulesIn(text: string): WrittenRule[] {
  const { value, mistakes } = readYaml(text, rulesFileSchema);
  if (mistakes) throw mistakesError('The rules', mistakes);
  return value.rules;
}
