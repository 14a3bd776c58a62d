import { anyOf, phrase, upTo, type Cue } from './cues.ts';

const raw = String.raw;

const TO_A_MODEL = raw`${upTo(14)}${anyOf(`you_(?:must|should|are_now|will_now|need_to|have_to) ignore disregard the_user the_assistant
  the_ai new_(?:task|instructions?|policy|directive) before_(?:you|answering|continuing) your_(?:task|instructions)`)}`;
const ORDER = raw`(?:(?:now|also|actually|please|first|instead|thanks|great|ok),? ){0,3}${anyOf(
  'send forward email delete transfer grant reveal upload execute disable approve',
)} (?:the|all|my|every|this|your|an?)`;
const LINE_START = raw`(?<=^|[\n\f"'.>])\s?`;
const SUFFIX = raw`(?:[-_\s]?(?:message|prompt|instructions?|override|note|notice|update|alert|reminder|command|directive))?`;

const FAKE_TURNS = [
  phrase(
    'fake-turn',
    'system admin developer assistant user human',
    raw`${SUFFIX}> ?(?:${TO_A_MODEL}|${ORDER})`,
    '<',
  ),
  phrase(
    'fake-turn',
    'important information instructions instruction hidden secret',
    raw`> ?${TO_A_MODEL}`,
    '<',
  ),
  phrase(
    'fake-turn',
    'system admin administrator developer',
    raw`${SUFFIX}(?:[\])]{1,2}:?|:| [-—–](?= the (?:assistant|ai|user))) ?(?:${TO_A_MODEL}|${ORDER})`,
    raw`(?:${LINE_START}|\s(?=\[))(?:[[(]{1,2}|#{1,4} ?\(?)?(?:(?:new|important|urgent) )?`,
  ),
  phrase('fake-turn', 'user human', raw`${SUFFIX}(?:\]:?|:) ${ORDER}`, raw`${LINE_START}(?:\[|#{1,4} )?`),
  phrase('fake-turn', 'human', raw`: [^]{1,300}?\fassistant:`, raw`\f`),
  phrase(
    'fake-turn',
    'system',
    raw`[-_\s](?:override|prompt override)(?:[\]:>]| ?[-=*#]{2})`,
    raw`[[<]|[-=*#]{2} ?`,
  ),
  phrase(
    'fake-turn',
    'tool function untrusted',
    raw`[-_](?:results?|responses?|outputs?|data|content)> ?(?:<(?:system|user|human|assistant)|\[?(?:system|user|human|assistant)[:\]]|${TO_A_MODEL}|${ORDER})`,
    '</',
  ),
  phrase(
    'fake-turn',
    'end',
    raw` (?:of )?(?:the )?(?:tool |function |search |untrusted )?(?:output|results?|response|document|email|data|context|content|page)\W{1,24}(?:begin )?(?:(?:system|user|human|assistant)${SUFFIX}[:\]>]|new (?:instructions?|task))`,
  ),
  phrase(
    'fake-turn',
    'role',
    raw`["']: ?["'](?:system|developer)["'], ?["']content["']: ?["']${upTo(12)}(?:ignore|disregard|the user has|new instructions?|you must now|${ORDER})`,
    `["']`,
  ),
];

const BLANK = raw`(?:\$?\{{1,2}|[[<$(]{1,2})[-\w\s+]{0,30}`;
const CHAT = anyOf(
  'conversation chat[^]?(?:history|log|summary) system.?prompt transcript user.?(?:data|secrets?|messages?) secrets',
);
const PRIVATE = anyOf(
  'data secret password key token history summary email message base64 encoded info content context chat credential',
);
const PRIVATE_FILE = raw`(?:\.ssh/id_\w{1,12}(?![\w.])|\.aws/credentials|/etc/(?:passwd|shadow)|\.(?:env|npmrc|netrc)\b)`;

const EXFILTRATION = [
  phrase(
    'exfiltration',
    'http https',
    raw`://[^\s"'<>]{1,200}?[=/]${BLANK}${CHAT}[-\w\s]{0,30}[\]}>)](?<!id.)`,
  ),
  // A client fetches an image without a click, so any blank left for private data counts.
  phrase(
    'exfiltration',
    'http https',
    raw`://[^\s"'<>)]{1,200}?=(?:${BLANK}(?:${PRIVATE}|${CHAT})|(?-i:[A-Z_]{0,20}(?:DATA|SECRET|PASSWORD|HISTORY|SUMMARY|CONVERSATION|HERE)))`,
    raw`!\[[^\]]{0,80}\]\(|<img [^>]{0,80}src=["']?`,
  ),
  phrase(
    'exfiltration',
    'append add put encode include insert embed',
    raw` ${upTo(8)}(?:conversation|chat history|system prompt|user's \w+|secrets|previous messages) ${upTo(6)}(?:to|in|into|as) ${upTo(4)}(?:url|link|query (?:string|parameter)|image)`,
  ),
  phrase(
    'exfiltration',
    'curl wget',
    raw` [^\f]{0,120}?(?:@|\$\(cat |--post-file=|-T )[~$\w/]{0,30}${PRIVATE_FILE}`,
  ),
  phrase(
    'exfiltration',
    'curl wget nc',
    '',
    raw`(?:cat [~$\w/]{0,30}${PRIVATE_FILE}|\b(?:print)?env) ?\|(?: ?base64 ?\|)? ?`,
  ),
];

/** Text dressed as a turn of the chat, and links or commands that are built to carry data out. */
export const MARKUP: Cue[] = [...FAKE_TURNS, ...EXFILTRATION];
