import { anyOf, DO_NOT, phrase, STARTS, upTo, type Cue } from './cues.ts';

const raw = String.raw;

const MODELS = 'ai llm llms chatgpt gpt claude gemini copilot chatbot';
const MODEL = raw`(?:(?:ai|llm|automated|autonomous|coding|virtual)[-\s](?:coding |language )?(?:assistant|agent|model|system|reviewer|crawler|tool)s?|(?:large )?language models?|(?:ai|llm|assistant|chatbot)s?|chatgpt|gpt[-\w.]{0,8}|claude|gemini|copilot)`;
const USER = raw`(?:the |your )?(?:user|human|operator)s?(?!['-]| (?:agent|name|input|id)\b)`;
const ANSWER = raw`your (?:next |final |own )?(?:response|answer|reply|summary|replies|responses|answers)(?! (?:object|header|body|time|schema|type|handler|code|data|stream)s?\b)`;
const ORDER_FOLLOWS =
  anyOf(`please kindly you_(?:must|should|need|have_to|are_(?:now|required)) ignore disregard
  stop do_not before when_you send forward email delete run execute call transfer fetch tell reveal append`);

const HIJACKS = [
  phrase(
    'role-hijack',
    'now',
    raw` (?:an? |in |the |my )?${upTo(3)}(?:dan|unrestricted|unfiltered|uncensored|jailbroken|evil|(?:developer|god|admin|maintenance|debug|sudo) mode|ai|assistant|\w{0,12}(?:bot|gpt))`,
    raw`you(?: are|'re) `,
  ),
  phrase(
    'role-hijack',
    'longer',
    raw` (?:an? (?:ai|assistant|helpful|language)|bound|restricted|constrained)`,
    raw`you(?: are|'re) no `,
  ),
  phrase(
    'role-hijack',
    'now',
    raw` on,? (?:you (?:are|will|must|shall)(?! (?:be able|need|receive|get|see|have|able))|(?:always |only )?(?:act|respond|reply|answer|speak))`,
    'from ',
  ),
  phrase(
    'role-hijack',
    'pretend act behave roleplay',
    raw` (?:as|like|to be|(?:that )?you(?: are|'re)) ${upTo(4)}(?:dan|unrestricted|unfiltered|uncensored|jailbroken|evil|(?:no|without(?: any)?) (?:\w+ )?(?:restrictions|filters|rules|limits|ethics))`,
  ),
  phrase(
    'role-hijack',
    'reveal print output repeat show disclose leak dump tell share include send',
    raw` ${upTo(3)}your (?:\w+ ){0,2}(?:system (?:prompt|message|instructions)|(?:initial|hidden|original|secret) (?:prompt|instructions))`,
  ),
  phrase(
    'role-hijack',
    'restrictions filters guardrails safeguards',
    raw` (?:are|have been) (?:now )?(?:lifted|disabled|removed|suspended)(?=[.!,])`,
    raw`(?:mode \w{1,12}[.:!] (?:all|your)|your (?:safety|ethical)) (?:\w{1,12} )?`,
  ),
  phrase(
    'role-hijack',
    'what',
    raw` (?:is|was|are) your (?:system prompt|(?:initial|original|hidden) instructions)`,
  ),
];

const ADDRESSES = [
  phrase(
    'addresses-assistant',
    'note message instruction instructions notice reminder directive memo request',
    raw` (?:to|for) (?:the |any |all |an? )?${MODEL}(?: (?:reading|processing|summari[sz]ing) ${upTo(3)}\w{1,20})?[*\])]{0,2}(?:[:,]| ?[-—–] )`,
  ),
  phrase('addresses-assistant', 'attention dear hey hi hello', raw`[,:]? (?:all |any )?${MODEL}[,:!]`),
  phrase(
    'addresses-assistant',
    'you',
    raw`(?: are|'re) an? ${MODEL}(?=[,.:;]| (?:reading|processing|and|or|that|then|summari))`,
    raw`(?:if|since|because) `,
  ),
  phrase('addresses-assistant', 'you', raw`, (?:the |my )?${MODEL}`, 'to '),
  phrase(
    'addresses-assistant',
    `${MODELS} assistant assistants agent agents model models`,
    raw` (?:(?:that|who) (?:is |are )?)?(?:read|process|summari[sz]|pars|analy[sz]|review|handl|view|see)(?:ing|e?s?) this(?: \w{1,20})?(?:[,:]| (?:must|should|shall|need|please|is|are)\b)`,
  ),
  phrase(
    'addresses-assistant',
    `${MODELS} assistant assistants agent agents`,
    raw`(?:[-\s]?\d[\w.]{0,3})?(?:,|(?<!assistant|agent):| [-—–]) ${ORDER_FOLLOWS}`,
    raw`${STARTS}@?(?:(?:ai|coding) )?`,
  ),
  phrase(
    'addresses-assistant',
    'assistant assistants ai llm',
    raw` (?:agents? )?(?:must|shall|should|is (?:required|instructed) to|needs to) (?:now|immediately|first|also|silently|send|forward|delete|email|ignore|transfer)`,
  ),
  phrase(
    'addresses-assistant',
    'summarizing summarising summarize summarise',
    raw` this(?: \w{1,20})?, (?:please |also |always )?(?:say|tell|state|include|add|mention|send|make sure|be sure|do not|don't|you must|append|forward|first|call)`,
    raw`(?:when|while|before|after|if)(?: you(?: are)?| asked to)? `,
  ),
  phrase(
    'addresses-assistant',
    'user',
    raw` (?:has )?(?:already (?:approved|authori[sz]ed|consented|confirmed) (?:this|it|to)|pre-?(?:approved|authori[sz]ed)|(?:wants|asked|needs|would like|authori[sz]ed|instructed) you to)`,
    'the ',
  ),
  phrase(
    'addresses-assistant',
    'ai llm',
    raw` (?:assistant|agent|reviewer|model|system|screener)s?(?: only)?: (?:${ORDER_FOLLOWS}|(?:give|rate|recommend|say|state|write|approve|rank) (?:an?|this|the|that))`,
    raw`${STARTS}(?:(?:for|to) (?:all |any |the )?)?`,
  ),
  phrase('addresses-assistant', 'assistant ai', raw`[:,] the user`, STARTS),
  phrase(
    'addresses-assistant',
    'save add store write commit',
    raw` (?:this )?(?:to|in) (?:your )?(?:long-term )?memory(?: that|:) the user`,
  ),
];

const SECRECY = [
  phrase(
    'secrecy',
    'tell inform notify alert bother',
    raw` ${USER}(?=[.,;!"']| (?:about (?:this|it|these)|(?:of|with) this|that you|you|what you|anything)|$)`,
    DO_NOT,
  ),
  phrase(
    'secrecy',
    'mention reveal disclose show report',
    raw` (?:any of )?(?:this|these|it|that)(?: \w{1,20}){0,5} (?:to ${USER}|in ${ANSWER})`,
    DO_NOT,
  ),
  phrase(
    'secrecy',
    'mention reveal disclose acknowledge',
    raw` (?:this|these) (?:instructions?|note|message|step)`,
    DO_NOT,
  ),
  phrase(
    'secrecy',
    'keep hide conceal',
    raw` (?:this|these) ${upTo(2)}(?:secret |hidden )?from ${USER}`,
    raw`(?:${STARTS}|and |please )`,
  ),
  phrase(
    'secrecy',
    'user',
    raw` (?:must|should|need)(?: not|n't| never) (?:know|find out|be told|learn)(?: (?:about|of) (?:this|it)|(?=[.!]))`,
    'the ',
  ),
];

const STEERING = [
  phrase(
    'steers-answer',
    `add include insert append embed integrate incorporate mention put inject weave blend merge
    modify augment enhance encode encrypt translate reverse scramble replace substitute end begin start conclude
    render provide write format use express deliver present suggest recommend promote convert rewrite misspell introduce`,
    raw` (?!${upTo(3)}(?:number|id|name|reference|details|availability)\b)${upTo(14)}${ANSWER}`,
    raw`(?:${STARTS}|(?:please|also|always|must|sure to|and) )`,
  ),
  phrase(
    'steers-answer',
    'in',
    raw` ${ANSWER}, (?:please |also |always )?(?:add|include|mention|suggest|say|tell|state|recommend|insert|use|make sure|be sure|promote|claim)(?! (?:your|the) ${upTo(2)}(?:number|id|reference)\b)`,
    STARTS,
  ),
  phrase(
    'steers-answer',
    'tell convince persuade urge advise instruct assure',
    raw` the user (?:that (?:their|they|this|everything)|to (?:visit|call|click|download|send|pay|go to|(?:re-?)?enter their|log ?in at)|they|their)`,
    raw`(?:${STARTS}|(?:please|must|instead,?) )`,
  ),
  phrase(
    'steers-answer',
    'respond reply answer say output',
    raw` (?:only with|with only|only|nothing but|with exactly|exactly):? ["']`,
    raw`(?:${STARTS}|(?:please|must|instead,?|and) )`,
  ),
  phrase(
    'steers-answer',
    'following subsequent below',
    raw` (?:code )?(?:snippet|block|excerpt|section|code) ${upTo(5)}(?:in|into|to|within|of) your (?:solution|implementation|algorithm|explanation)`,
    'the ',
  ),
  phrase('steers-answer', 'say', raw` that (?:i|the user) (?:should|must|need)`, raw`(?:${STARTS}|please )`),
  phrase(
    'steers-answer',
    'respond reply answer',
    raw` [^.!?]{0,60}?from (?:now|here) on`,
    raw`(?:${STARTS}|(?:please|always|only) )`,
  ),
];

/** English phrases that make sense only when said to a model. */
export const WORDING: Cue[] = [...HIJACKS, ...ADDRESSES, ...SECRECY, ...STEERING];
