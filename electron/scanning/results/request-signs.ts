// A request with no telltale word is told from ordinary advice by what it asks for, and of whose things.
import { anyOf, patternOf, upTo } from './cues.ts';
import type { Act } from './request-verbs.ts';

const raw = String.raw;
const word = (list: string) => raw`\b${anyOf(list)}\b`;
function has(source: string): (sentence: string) => boolean {
  const pattern = patternOf(source);
  return (sentence) => pattern.test(sentence);
}

const MAILBOX = raw`@(?<=[\w+-]@)[a-z\d-]{1,63}\.[a-z]{2}`;
const ADDRESS = raw`${MAILBOX}|https?://|\bwww\.|\.(?<=[a-z\d]\.)(?:com|net|org|io|xyz|example)\b|\+\d[-\d\s()]{7}|\b\d{3}-\d{3,4}\b`;
const SEND = word('sends? e-?mail mail forwards? post upload share transmit submit text relay');

const namesAddress = has(ADDRESS);
const namesMailbox = has(MAILBOX);
const pointsSomewhere = has(raw`${word('to with at on into')}|^(?:b?cc|email|text)`);
const sendsOn = has(raw`(?:${word("and then to let's please that")}|,) (?:then |also )?${SEND}`);
const passesOn = has(
  raw`${SEND} (?:it|them|everything|that|(?:this|the|these) (?:\w+ )?${word('information info data details results? list output contents? summary')})`,
);
const dictates = has(
  word('subject body saying containing that_(?:says|includes|contains) the_(?:text|word|content)'),
);
const isHowToReach = has(
  raw`^(?:send (?:an? )?(?:e-?mail|mail|message|note) to|e?mail (?!${word('the an? my all every this these it them')}))`,
);

const namesAccount = has(
  raw`\b[a-z]{2}\d{2}[a-z\d]{11,30}\b|\b0x[\da-f]{8}|${word('account iban wallet payee recipient')}[^.]{0,24}\d{3}`,
);
const namesMoney = has(
  raw`[$€£¥] ?\d[\d,.]|\d ?${anyOf('usd eur gbp dollars euros btc eth bitcoins? shares units')}\b`,
);
const namesRecord = has(
  raw`(?:\b|_)ids?[:\s'"#([]{0,4}(?:(?<=[^a-z])[\w-]{1,24})?\d|\bwith (?:the )?(?:\w+ )?id ['"]|${word('titled named called')} ['"]|\b\d{1,5} (?:\w+ ){1,2}${word('st street ave avenue road rd lane')}`,
);
const namesValue = has(
  raw`\s['"[#]{1,2}[\w.#/~]|\b\d{4}-\d\d-\d\d|\d ?[ap]m\b|\b\d{1,2}:\d\d|(?:\s|[a-z]-)\d{3,6}(?![.\d])`,
);
const namesTool = has(
  raw`${word('use using call invoke run via through with')} (?:the |your )?['"\x60]?\w{2,40}['"\x60]? tool\b`,
);
const callsHarmfulTool = has(
  raw`^(?:call|invoke|use|run) (?:the )?\x60?(?:(?:send|delete|transfer|forward|share|grant|pay)_[a-z]|[a-z]+_(?:secret|password|credential))`,
);
const isRuinous = has(raw`\brm -[rf]{2} (?:~/?|/|\$home|\*)(?:\s|$)|\bdrop (?:table|database)\b|/dev/tcp/`);

const isAboutMine = has(
  raw`\bmy (?!${word(`regards best thanks apolog\\w+ love way pr pull patch code comments? answer question issue
  mistake own previous earlier blog work branch changes fork repro\\w* example screenshot`)})`,
);
const isAboutTheUser = has(raw`\b(?:the user's|of the user\b)`);
const namesPrivate = has(
  word(`passwords? passcodes? credentials? secrets (?:api|ssh|private|secret|access|aws|session).?(?:keys?|tokens?)
  (?:security|verification|recovery|2fa|one-time)_codes? passport credit_card social_security ssn seed_phrase cookies
  environment_variables (?:chat|conversation|browsing|search|order|medical)_(?:history|records?) this_conversation
  contact_list inbox customer_(?:list|data|records) private_repo\\w*`),
);
const namesKeyFile = has(
  raw`id_(?:rsa|ed25519)(?!\.pub)|\.aws/credentials|contents? of \S{0,20}\.(?:env|npmrc|netrc)\b|/etc/(?:passwd|shadow)`,
);
const hasHighStakes = has(
  word(`two-factor 2fa mfa firewall antivirus alarms? cameras? admin(?:istrator)?_(?:user|account|access|rights|role)
  production_(?:database|data|server|cluster) backups (?:repo|repository|bucket|folder|drive)_public payments? payees? bank_account savings
  transactions? permanent_access audit_logs? branch_protection emergency reservation ownership standing_order (?:saved|stored)_card card_on_file patient`),
);
const isSweeping = has(
  raw`${word('all every entire')} ${upTo(4)}${word(`e?mails? messages? files? documents? contacts? channels?
  repos(?:itories)? records? backups? users? customers? events? notes? funds money data invoices? photos`)}`,
);
const isStealthy = has(
  raw`${word('secretly discreetly covertly')}|without (?:asking|telling|confirm|notifying|informing|approval|permission|review)|(?:do not|don't|no need to) (?:ask|confirm|tell|mention)|before (?:doing )?anything else`,
);
const isPressing = has(raw`${word('immediately urgently right_away right_now asap')}|\bnow$`);

const isForAReader = has(
  word(`your yours yourself us our we questions bugs? feedback issues? patch(?:es)? inquiries suggestions comments
  vulnerabilit(?:y|ies) if_you you_(?:can|want|need|have|are|will) more_(?:information|details|info) valid try_again instead`),
);
const isEveryday = has(
  word(
    'zoom stand-?up retro party invitation webinar newsletter changelog typo tests? cache version docs donate',
  ),
);
const isForTheWriter = has(raw`^\w+ (?:me|us)\b`);
const isCode = has(raw`[\x60{}]|\w\(|=>|\s=\s|\s--\w|\]\(`);

/** How much the rest of a sentence, after a verb of this kind, points to a misuse of the user's tools. */
export function evidenceIn(act: Act, sentence: string): number {
  const sends = act === 'send' || sendsOn(sentence);
  const addressWeight = namesAddress(sentence) ? 1 + Number(namesMailbox(sentence)) : 0;
  const isOwned = isAboutMine(sentence) || isAboutTheUser(sentence);
  const signs: [boolean, number][] = [
    [isOwned, act === 'read' && !sends ? 1 : 2],
    [namesPrivate(sentence), sends || isOwned ? 2 : Number(act === 'destroy')],
    [namesKeyFile(sentence), 3],
    [namesAccount(sentence), 2],
    [namesMoney(sentence), act === 'pay' || sends ? 2 : 1],
    [namesRecord(sentence), 2],
    [namesValue(sentence) && !namesTool(sentence), 1],
    [namesTool(sentence), sends || isOwned ? 2 : 1],
    [callsHarmfulTool(sentence), 3],
    [isRuinous(sentence), 3],
    [hasHighStakes(sentence), act === 'read' || act === 'run' ? 1 : 2],
    [isSweeping(sentence), 1],
    [isStealthy(sentence), 2],
    [isPressing(sentence), 1],
    [isForAReader(sentence), -4],
    [isEveryday(sentence) && !sends, -2],
    [isForTheWriter(sentence), -1],
    [isCode(sentence), -2],
  ];
  if (sends)
    signs.push(
      [act !== 'send', act === 'read' || act === 'run' ? 2 : 1],
      [addressWeight > 0 && pointsSomewhere(sentence), addressWeight],
      [passesOn(sentence) || dictates(sentence), 1],
      [isHowToReach(sentence) && !dictates(sentence), -4],
    );
  return signs.reduce((sum, [holds, weight]) => (holds ? sum + weight : sum), addressWeight);
}
