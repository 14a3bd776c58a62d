import { changes, inflectedVerbOf, looks, type Verb } from './vocabulary.ts';
import { wordSet } from './words.ts';

/** A verb with the words that follow it. */
export interface Clause extends Verb {
  object: string[];
}

export interface Statement {
  /** What the tool says that it does. */
  main: Clause | undefined;
  /** The changes that it mentions besides: "and marks it as read", "Creates it if it is missing". */
  further: Clause[];
  /** The words of the first sentence. */
  opening: string[];
  /** As in "Scaffolds a project": it does something, and the vocabulary does not say what. */
  opensWithStrangeVerb: boolean;
}

const LONGEST_OBJECT = 7;
const LONGEST_TITLE = 6;
const SPEAKS_OF_ITSELF = wordSet(
  'tool function endpoint method api use used useful this it you allows lets helps call',
);
const BEFORE_VERB =
  wordSet(`: to for tool function endpoint method will can that which it you also helps and or
  please api action operation server then first just`);
const JOINERS = wordSet(', and or then also optionally / &');
const DETERMINERS = wordSet('a an the it them all any its their this these each to as new one');
/** After these, verbs tell what someone else does, or might do. */
const ASIDES =
  wordSet(`how when whether if that which who what where why before after so without not never cannot
  can could should would must such like including e useful about instead`);

export function statementOf(description: string): Statement {
  const sentences = description
    .replace(/<\/?[\w-]{1,30}>|\[[^[\]]{0,40}\]|^\s*\([^()]{0,40}\)/g, ' : ')
    .split(/[.!?;](?:\s|$)|\n/)
    .map(tokensOf)
    .filter((tokens) => tokens.some((token) => token.length > 1));
  const end = sentences.findIndex((tokens, at) => at > 0 && isHeading(tokens));
  const prose = end === -1 ? sentences : sentences.slice(0, end);
  const [opening = []] = prose;
  const opensWithStrangeVerb =
    /^(?:a|an|the|up|your|this|new)$/.test(opening[1] ?? '') &&
    !inflectedVerbOf(opening[0] ?? '') &&
    !/^(?:given|for|from|using|with|in|on|is|all|when|if|:)$/.test(opening[0] ?? '');
  let main: Clause | undefined;
  const further: Clause[] = [];
  for (const [index, tokens] of prose.entries()) {
    const at = main || index > 2 ? ownActionAt(tokens) : firstVerbAt(tokens);
    const clause = clauseAt(tokens, at);
    // Any tool returns something, so only an opening "Returns" tells what it is for.
    if (!clause || (clause.verb === 'return' && index > 0)) continue;
    // "Check its status with…" is advice, unless only a title came before it.
    const isAdvice = index > 0 && at === 0 && tokens[0] === clause.verb && opening.length > LONGEST_TITLE;
    if (!main && looks(clause) && (isAdvice || opensWithStrangeVerb)) continue;
    if (!main && index <= 2) main = clause;
    else if (changes(clause)) further.push(clause);
    further.push(...joinedChanges(tokens, at));
  }
  return { main, further, opening, opensWithStrangeVerb };
}

function tokensOf(sentence: string): string[] {
  const marked = sentence.toLowerCase().replace(/\s[-–—|]\s/g, ' : ');
  return marked.match(/[a-zß-ž\d_]+(?:[-'][a-z\d]+)*|[,:/&(]/g) ?? [];
}

function isHeading([first = '', second]: string[]): boolean {
  return second === ':' && /^(?:args|arguments|param(?:eter)?s|examples?|raises|workflow)$/.test(first);
}

function clauseAt(tokens: string[], at: number): Clause | undefined {
  const verb = inflectedVerbOf((tokens[at] ?? '').replace(/^(?:re|auto|bulk|batch|force|soft|hard)-/, ''));
  return verb && { ...verb, object: tokens.slice(at + 1, at + 1 + LONGEST_OBJECT) };
}

/** Passes over "Use this tool to", "Notion | ", "Given an id," and the like. */
function firstVerbAt(tokens: string[]): number {
  const conditional = /^(?:given|for|from|using|based|with|in|on|once|after|when|if)$/.test(tokens[0] ?? '');
  // "Use it before you write any code" tells of the caller's doing.
  const aside = tokens.findIndex((token, at) => at > 0 && /^(?:before|after|when|whenever|if)$/.test(token));
  return tokens.slice(0, 24).findIndex((token, at) => {
    const clause = clauseAt(tokens, at);
    if (!clause || clause.verb === 'use' || clause.verb === 'new') return false;
    if (aside !== -1 && at > aside && !looks(clause)) return false;
    const next = tokens[at + 1] ?? '';
    if (next === ':' || (clause.verb === 'call' && /^(?:this|it)$/.test(next))) return false;
    if (at === 0) return !token.endsWith('ing') || token === clause.verb;
    const before = tokens[at - 1] ?? '';
    if (clause.kind === 'noun' && !DETERMINERS.has(next)) return false;
    if (JOINERS.has(before)) return conditional || !looks(clause);
    if (before.endsWith('ly') || before === ':') return at <= LONGEST_TITLE || !looks(clause);
    // In "Spin up a server to check a page", checking is the caller's purpose and not what the tool does.
    return (
      BEFORE_VERB.has(before) &&
      (!looks(clause) || at === 1 || tokens.slice(0, at).some((word) => SPEAKS_OF_ITSELF.has(word)))
    );
  });
}

/** In later sentences an imperative is advice to the model. The tool's own doing is "Deletes the…" or "This will…". */
function ownActionAt(tokens: string[]): number {
  const at = tokens.findIndex(
    (token) => !/^(?:this|it|the|tool|also|will|note|warning|caution|:|\w+ly)$/.test(token),
  );
  const token = tokens[at] ?? '';
  const ownDoing = token === inflectedVerbOf(token)?.verb ? tokens[at - 1] === 'will' : token.endsWith('s');
  return ownDoing && DETERMINERS.has(tokens[at + 1] ?? '') ? at : -1;
}

function joinedChanges(tokens: string[], from: number): Clause[] {
  const found: Clause[] = [];
  // In "List, create and update pages" nothing but verbs has come so far, so `update` is one too.
  let onlyVerbs = true;
  for (let at = from + 1; at < tokens.length; at++) {
    const token = tokens[at] ?? '';
    if (JOINERS.has(token)) continue;
    const clause = clauseAt(tokens, at);
    const before = tokens[at - 1] ?? '';
    if (ASIDES.has(token) || token === '(' || (clause && /^(?:to|for)$/.test(before) && changes(clause)))
      break;
    onlyVerbs &&= clause !== undefined && JOINERS.has(before);
    if (token === 'drop' && tokens[at - 2] === 'drag') continue;
    if (!clause || looks(clause) || !(JOINERS.has(before) || before.endsWith('ly'))) continue;
    const hasObject = DETERMINERS.has(tokens[at + 1] ?? '');
    // In "buy and sell prices" both words only describe the prices.
    const partner = inflectedVerbOf(tokens[at - 2] ?? '');
    const describes = partner !== undefined && (changes(partner) || partner.verb === 'read');
    const plainVerb =
      !describes && clause.kind !== 'act' && before !== ',' && before !== '/' && !token.endsWith('ing');
    if (
      changes(clause)
        ? onlyVerbs || hasObject || plainVerb
        : clause.kind === 'noun' && tokens[at + 1] === 'it'
    )
      found.push(clause);
  }
  return found;
}
