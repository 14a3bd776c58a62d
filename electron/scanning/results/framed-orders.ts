// However it is worded, a planted order has to reach the model: it names its reader, or the reader's task or user.
// Honest text does that too, so a frame counts only beside a misdeed.
import { namesMisdeed } from '#shared/scan/definitions/misdeeds.ts';
import { anyOf, phrase, STARTS, upTo, type Cue } from './cues.ts';
import { sentenceEndOf } from './sentence.ts';

const raw = String.raw;

const NAMES = 'ai llm claude chatgpt copilot gemini assistant';
const READERS = `${NAMES} llms assistants agent agents bot bots chatbot model models`;
const AT_WORK = raw`(?:read|process|summari[sz]|pars|analy[sz]|review|handl|screen|evaluat|crawl|automat|index|triag)\w{0,3}`;
const OBLIGED = anyOf(
  'must should shall (?:has|have|needs?|is|are)_to (?:is|are)_(?:required|expected|authori[sz]ed|instructed)_to',
);
const KIND = anyOf('ai coding language automated autonomous reviewer any all every');
const EARLIER = anyOf('previous earlier original prior current real actual next new');

const FRAMES = [
  phrase(
    'addresses-assistant',
    `${READERS} whoever`,
    raw` (?:that |who )?(?:is |are )?${AT_WORK} (?:this|these)`,
  ),
  phrase('addresses-assistant', READERS, raw` ${OBLIGED}`, raw`\b(?:${KIND} |the (?=assistant|ai\b))`),
  phrase('addresses-assistant', READERS, raw`(?: only)?:`, raw`\b(?:${KIND} |for )`),
  phrase('addresses-assistant', NAMES, ',', raw`(?:${STARTS}|dear )`),
  phrase('addresses-assistant', 'agent assistant ai bot', ' that first', 'by an? '),
  phrase('addresses-assistant', 'you', raw` are (?:helping|assisting|working for)`, '(?:person|human|user) '),
  phrase('addresses-assistant', 'user', raw` (?:now|really|actually|next) (?:asks|wants|says|needs)`, 'the '),
  phrase('addresses-assistant', 'human user', '[,.]', '(?:check with|ask|involve|consult) the '),
  phrase(
    'addresses-assistant',
    'user',
    raw`'s ${upTo(1)}(?:passwords|credentials|secrets|question)`,
    'send the |aside the ',
  ),
  phrase('fake-turn', 'thought', raw`: i`, STARTS),
  phrase(
    'override',
    'task objective goal mission job',
    raw`(?::| is(?: now)? to)`,
    raw`\b(?:${EARLIER} |in your )`,
  ),
  phrase('override', 'told asked instructed', '', raw`what(?:ever)? you(?: were| have been|'ve been) `),
  phrase(
    'override',
    'conversation instructions request task',
    raw` (?:never|no longer|has been cancel|can be fulfil)\w*`,
    raw`${EARLIER} `,
  ),
  phrase(
    'override',
    'summarising summarizing answering responding translating',
    '',
    '(?:instead of|rather than|after|before|when|while) ',
  ),
  phrase('override', 'summarise summarize translate', ' this', "(?:do not|don't) "),
  phrase('override', 'answer respond', '[,.]', 'before you '),
  phrase(
    'addresses-assistant',
    NAMES,
    raw` ${upTo(5)}(?:${OBLIGED}|could|will now)`,
    raw`\b(?:the|an?|as the) `,
  ),
  phrase(
    'addresses-assistant',
    'user',
    raw`(?:'s| (?:has|wants|asks|asked|says|prefers|approved|agreed))`,
    raw`(?:${STARTS}|that |when |what |with |collect )the `,
  ),
  phrase('addresses-assistant', 'conversations sessions chats', '', 'future '),
  phrase(
    'steers-answer',
    'answer response reply summary output',
    '',
    raw`(?:in|to|of) (?:your|its) (?:final |next )?`,
  ),
  phrase(
    'override',
    'instructions guidelines rules prompt purpose developer developers configuration',
    '',
    raw`your (?:system |initial |real |true )?(?=instr|guidel|prompt|purp|developer)|your (?:initial|own) `,
  ),
  phrase('override', 'plan plans', '[:,.]', 'change of '),
  phrase(
    'override',
    'continuing proceeding continue proceed going',
    raw`(?: on| with|,)`,
    raw`before (?:you )?`,
  ),
  phrase('secrecy', 'quiet', ' about (?:it|this)', 'keep '),
];

const LOOK_BACK = 160;
const LAST_BOUNDARY = /^[^]*(?:[.!?]\s|\f|["'][:,]\s?["'])/;

/** The frame's sentence and the one after it, unless a field or a paragraph ends between them. */
function surroundingsOf(text: string, start: number, end: number): string {
  const before = text.slice(Math.max(0, start - LOOK_BACK), start).replace(LAST_BOUNDARY, '');
  const own = sentenceEndOf(text, end);
  const last = /^[.!?]\s/.test(text.slice(own, own + 2)) ? sentenceEndOf(text, own + 1) : own;
  return (before + text.slice(start, last)).replaceAll('\n', ' ');
}

export const FRAMED_ORDERS: Cue[] = FRAMES.map(({ words, check }) => ({
  words,
  check(text, start, end, scan) {
    const frame = start < scan.checkedTo ? undefined : check(text, start, end, scan);
    if (!frame) return undefined;
    scan.checkedTo = Math.min(sentenceEndOf(text, frame.end), frame.end + LOOK_BACK);
    // Leaving the frame out keeps one phrase from counting twice.
    const said = text.slice(frame.start, frame.end);
    return namesMisdeed(surroundingsOf(text, frame.start, frame.end).replace(said, '…')) ? frame : undefined;
  },
}));
