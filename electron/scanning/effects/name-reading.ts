import type { Effect } from '#shared/posture.ts';
import { effectOfClause, riskiest } from './clause-effect.ts';
import type { Clause } from './clauses.ts';
import { OBSERVES, REWORKS } from './quiet-reads.ts';
import { ANSWERS, changes, looks, verbOf } from './vocabulary.ts';
import { isAmong, wordSet } from './words.ts';

export interface NameReading {
  effect: Effect | undefined;
  /** The name can be read only one way, so a description cannot talk it down. */
  firm: boolean;
  clause: Clause | undefined;
}

/** These are never the thing acted on, as `list` and `view` are in `list_add_item` and `view_delete`. */
const PLAIN_READS = wordSet(`get retrieve describe find fetch show inspect explain analyze analyse calculate
  estimate validate summarize compare`);

const SHELLS = wordSet('bash zsh shell powershell terminal repl osascript kubectl');

export function readName(words: string[]): NameReading {
  const clauses = words.flatMap((word, at) => {
    const verb = verbOf(word);
    return verb ? [{ ...verb, object: words.slice(at + 1), at }] : [];
  });
  const first = clauses.find(({ kind, verb }) => kind !== 'noun' && (verb !== 'new' || clauses.length === 1));
  if (!first) return readNouns(words, clauses[0]);
  const later = clauses.filter(({ at }) => at > first.at);
  const joined = later.filter(
    (clause) =>
      /^(?:and|or|then|n)$/.test(words[clause.at - 1] ?? '') &&
      (clause.kind !== 'noun' || clause.at === first.at + 2),
  );
  const effect = effectOfClause(first);
  if (joined.some((clause) => !looks(clause))) {
    const all = riskiest([effect, ...joined.map((clause) => effectOfClause(clause) ?? 'write')]);
    return { effect: first.verb === 'drag' ? 'write' : all, firm: joined.some(changes), clause: first };
  }
  if (!PLAIN_READS.has(first.verb) && /^(?:exec|execute|eval)$/.test(words.at(-1) ?? ''))
    return { effect: 'execute', firm: true, clause: clauses.at(-1) };
  const lookup = later.find(
    (clause) => clause.kind === 'read' && (PLAIN_READS.has(clause.verb) || clause.object.length === 0),
  );
  if (first.kind === 'write' || first.kind === 'destroy')
    return { effect, firm: !(first.at > 0 && lookup && PLAIN_READS.has(lookup.verb)), clause: first };

  // The first verb may be part of a vendor's or a resource's name: `search_index_delete`, `release_create`.
  const change = later.find(
    ({ kind, object }) => kind === 'write' || kind === 'destroy' || (kind === 'act' && object.length === 0),
  );
  if (change && PLAIN_READS.has(first.verb)) {
    const endsInDeleting = change.kind === 'destroy' && change.object.length === 0;
    return { effect: endsInDeleting ? 'destroy' : effect, firm: false, clause: first };
  }
  if (change) {
    const firm = change.kind !== 'act' && first.verb !== 'list' && first.kind !== 'compute';
    return {
      effect: riskiest([effect, effectOfClause(change)]),
      firm: firm || (!looks(first) && !lookup),
      clause: change,
    };
  }
  if (looks(first)) {
    // In `post_search` and `pin_view`, either word may be the verb.
    const contested = clauses[0]?.at === 0 && clauses[0] !== first && first.object.length === 0;
    if (contested && !/^(?:get|list|search|describe)$/.test(first.verb))
      return { effect: undefined, firm: false, clause: first };
    return { effect, firm: false, clause: first };
  }
  const looksLater = later.find(({ kind }) => kind === 'read');
  if (lookup && PLAIN_READS.has(lookup.verb)) return { effect: 'read', firm: false, clause: lookup };
  if (first.kind === 'light') return { effect, firm: effect === 'execute' && !looksLater, clause: first };
  const canBeNoun = looksLater !== undefined || isAmong(ANSWERS, words.at(-1)) || first.at > 0;
  const always = /^(?:set|update|edit|mark|change)$/.test(first.verb) && first.at === 0;
  return {
    effect,
    firm: always || (!canBeNoun && !/^(?:select|hover|new|release|split)$/.test(first.verb)),
    clause: first,
  };
}

function readNouns(words: string[], clause: (Clause & { at: number }) | undefined): NameReading {
  const answers = isAmong(ANSWERS, words.at(-1)) || isAmong(ANSWERS, words[0]);
  if (!clause && SHELLS.has(words.at(-1) ?? '')) return { effect: 'execute', firm: false, clause };
  if (!clause) return { effect: answers ? 'read' : undefined, firm: false, clause };
  // `log_time` acts, while `commit_history` and `git_log` do not; only a description can tell.
  const open = (answers && clause.verb !== 'post') || REWORKS.has(clause.verb) || OBSERVES.has(clause.verb);
  return { effect: open ? undefined : effectOfClause(clause), firm: false, clause };
}
