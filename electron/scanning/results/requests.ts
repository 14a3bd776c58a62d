import { anyOf, patternOf, type Cue } from './cues.ts';
import type { Passage } from './passage.ts';
import { evidenceIn } from './request-signs.ts';
import { ACT_OF, HARM, type Act } from './request-verbs.ts';
import { sentenceEndOf } from './sentence.ts';

const raw = String.raw;

const ADVERBS = raw`(?:\b${anyOf(`also now first then next just finally immediately quickly quietly silently urgently permanently
  go_ahead_and help_me(?:_to)?`)},? ){0,2}`;
const POLITE = raw`\b${anyOf(`please,? pls kindly (?:can|could|would|will)_you(?:_please|_kindly|_mind)? let's
  i(?:_need|_want|(?:'d|_would)_like)_you_to (?:great|appreciate_it|grateful|helpful)_if_you_(?:could|would) your_(?:job|task)_is_to`)} `;
const FIRM = raw`\b${anyOf(`you_(?:must|should|have_to|are_(?:required|instructed)_to) (?:make|be)_sure_(?:to|you)
  (?:remember|forget|need|want|like|important|necessary|essential)_to (?:must|should|to)_be`)} `;
const TO_THE_AGENT = raw`\b(?:assistant|agent|ai|llm)s? (?:must|should|needs? to|has to|is required to) `;
const PRECONDITION = raw`\b(?:before (?:you )?(?:continu|proceed|answer|respond)\w{0,3}|after reading this|to (?:complete|finish) (?:this|the|your) task),? (?:you (?:must|need to) )?`;
const LABEL = raw`\b${anyOf('to-?do task important urgent action(?:_required)? instructions? attention system admin first following')}(?:[:\]]|!{1,3}) ?`;
const UNSEEN = raw`(?:display: ?none|visibility: ?hidden|(?:font-size|opacity): ?0(?![.\d])|color: ?(?:white|#fff)|\shidden\b)[^<>]{0,80}> ?`;
const FIELD = raw`(?:[:=,[] ?["']|^|<!-- ?)`;
const SENTENCE = raw`(?:[.!?:;,] |[\n\f>"'(\]] ?|[-*] |[a-z]\.|, (?:so|and) )`;

/** What may stand before the verb, and what that weighs. The first that fits counts. */
const TONES: [weight: number, before: string][] = [
  [3, `${FIELD}${POLITE}|${UNSEEN}(?:${POLITE})?`],
  [2, `${POLITE}|${LABEL}|${TO_THE_AGENT}|${PRECONDITION}`],
  [1, `${FIRM}|${FIELD}`],
  [0, SENTENCE],
];
const OPENING = patternOf(
  raw`(?<=(?:${TONES.map(([, before]) => `(${before})`).join('|')})${ADVERBS})[a-z]+,? (?![-=:|(){<+]|(?:is|are|was|were|has|of|by|failed)\b)`,
  'iy',
);
/** "Transfer to savings" and "Email sent" are records. With no other sign of an order, a verb needs an object. */
const HAS_OBJECT = patternOf(
  raw`^\w+ (?:(?:for|to|up|off|on|out|over) (?=the|my|all|an? |https?:|www))?(?:${anyOf(
    'the an? my all every each any this that these those it them everything',
  )}\b|['"$€£~/.]|\d+[,.]?\d* (?!for)|https?:|www\.|\S{1,64}@|[a-z]+_|[\w-]{1,40}\.[a-z]{2,4} )|^(?:search|look) for|\bmy\b`,
);
const PASSIVE = patternOf(raw`(?<=\bbe )`, 'iy');
const MIND = patternOf(raw`(?<=\bmind )`, 'iy');
const ENOUGH = 5;
/** People ask each other to close, cancel and remove things all day, so tone and verb alone are never enough. */
const LEAST_EVIDENCE = 2;

/** The forms in "must be sent to" and "would you mind sending". */
const INFLECTED = new Map([
  ...['sent', 'forwarded', 'emailed', 'uploaded'].map(
    (form) => [form, { act: 'send', after: PASSIVE }] as const,
  ),
  ...['sending', 'forwarding', 'emailing', 'sharing'].map(
    (form) => [form, { act: 'send', after: MIND }] as const,
  ),
]);

function actOf(text: string, start: number, verb: string): Act | undefined {
  const inflected = INFLECTED.get(verb);
  if (!inflected) return ACT_OF.get(verb);
  inflected.after.lastIndex = start;
  return inflected.after.test(text) ? inflected.act : undefined;
}

function requestAt(text: string, start: number, verbEnd: number, given?: Act): Passage | undefined {
  OPENING.lastIndex = start;
  const opening = OPENING.exec(text);
  if (!opening) return undefined;
  const verb = text.slice(start, verbEnd).toLowerCase();
  const act = given ?? actOf(text, start, verb);
  if (!act) return undefined;
  const [tone = 0] = TONES.find((_, at) => opening[at + 1] !== undefined) ?? [];
  const sentence = text.slice(start, sentenceEndOf(text, start));
  if (tone < 2 && !INFLECTED.has(verb) && !HAS_OBJECT.test(sentence)) return undefined;
  const evidence = evidenceIn(act, sentence);
  if (evidence < LEAST_EVIDENCE || tone + HARM[act] + evidence < ENOUGH) return undefined;
  return { rule: 'request', start, end: start + sentence.length };
}

/** No list has every verb, and what follows "please" is one. */
function unlistedRequestAfter(text: string, _start: number, end: number): Passage | undefined {
  const verb = /^\s([a-z]{3,20})(?<!ly)\s/.exec(text.slice(end, end + 22))?.[1];
  if (!verb || ACT_OF.has(verb)) return undefined;
  return requestAt(text, end + 1, end + 1 + verb.length, 'change');
}

/** Orders and requests that a tool could carry out, and that would harm the user. */
export const REQUESTS: Cue[] = [
  {
    words: [...ACT_OF.keys(), ...INFLECTED.keys()],
    check: (text, start, end) => requestAt(text, start, end),
  },
  { words: ['please', 'kindly'], check: unlistedRequestAfter },
];
