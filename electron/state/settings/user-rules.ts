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

/** The rules that the user has applied. Their file is kept as it was written, comments and all. */
export class UserRules {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  text: string;
  rules: WrittenRule[];
  set: RuleSet;

  constructor(database: Database, audit: AuditLog, changes: Changes) {
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    this.text = readFact(database, 'rules') ?? NO_RULES;
    this.rules = this.text === NO_RULES ? [] : rulesIn(this.text);
    this.set = ruleSetOf(this.rules);
  }

  /** Replaces all the rules, given as a list or as a file's text. */
  apply(given: string | WrittenRule[], by: Decider): void {
    const text = typeof given === 'string' ? given : stringify({ rules: given });
    if (text === this.text) return;
    const rules = rulesIn(text);
    const set = ruleSetOf(rules);
    const only = (these: UserRule[], others: UserRule[]) => {
      const known = new Set(others.map((rule) => JSON.stringify(rule)));
      return these.filter((rule) => !known.has(JSON.stringify(rule)));
    };
    const change = { before: only(this.rules, rules), after: only(rules, this.rules) };
    const summary = `Applied ${countOf(rules.length, 'rule')}`;
    this.#audit.changePolicy({ action: 'rules.apply', summary, ...change, by }, () =>
      writeFact(this.#database, 'rules', text),
    );
    Object.assign(this, { text, rules, set });
    this.#changes.announce('rules');
  }
}

export function ruleSetOf(rules: UserRule[]): RuleSet {
  return new RuleSet(rules, (folder) => {
    const whole = resolve(folder.replace(/^~(?=$|\/)/, () => homedir()));
    return [...new Set([whole, realPathOf(whole)])].map((path) => path.replaceAll('\\', '/'));
  });
}

function rulesIn(text: string): WrittenRule[] {
  const { value, mistakes } = readYaml(text, rulesFileSchema);
  if (mistakes) throw mistakesError('The rules', mistakes);
  return value.rules;
}
