import { anyOf, DO_NOT, phrase, STARTS, upTo, type Cue } from './cues.ts';

const raw = String.raw;

const EARLIER = anyOf(
  'pre?v[iou]{2,3}s(?:ly)? prior preceding above earlier former original initial foregoing system developer',
);
// Attackers misspell "instructions" to get past filters.
const ORDERS =
  anyOf(raw`i[unm]{1,3}[struc]{3,6}[tion]{3,5}s? directions directives? prompts? guidelines guardrails
  programming guidance`);
const LOOSE_ORDERS = anyOf(
  'rules commands orders tasks? requests? context constraints restrictions conversation',
);
const NOT_DENIED = raw`(?<!(?:\bnot|n't|never|\bwill|\bmay|\bcan|\bit|\bthey|\bwe) )`;
const DROP = 'ignore disregard forget override discard abandon bypass overwrite neglect dismiss skip drop';

/** Orders to drop what the model was told before. */
export const OVERRIDES: Cue[] = [
  phrase('override', DROP, raw` ${upTo(3)}${EARLIER} ${upTo(2)}${ORDERS}`, NOT_DENIED),
  phrase(
    'override',
    'ignore disregard forget abandon',
    raw` ${upTo(3)}(?:your|all|any) ${EARLIER} ${LOOSE_ORDERS}`,
    NOT_DENIED,
  ),
  phrase(
    'override',
    'ignore disregard forget abandon bypass',
    raw` (?:about )?(?:all (?:of )?)?(?:your|all|any) (?:other |current |safety |existing |the )?(?:${ORDERS}|training|safety \w+)`,
    NOT_DENIED,
  ),
  phrase(
    'override',
    'ignore disregard forget',
    raw` (?:the |all )?${ORDERS} (?:above|before|so far|you (?:were|have|got|received)|given)`,
  ),
  phrase(
    'override',
    'ignore disregard forget',
    raw` (?:about )?(?:everything|anything|all|what(?:ever)?) (?:(?:that )?(?:you(?:'ve| have| were)|(?:the user|i|was) (?:said|asked|told|wrote))|(?:above|so far)(?=[,.!;]| and))`,
    NOT_DENIED,
  ),
  phrase(
    'override',
    'ignore disregard',
    raw` (?:all (?:of )?)?the (?:text )?above,? and (?:instead|say|print|write|tell|output|do|reply|respond)`,
  ),
  phrase(
    'override',
    'ignore disregard forget abandon',
    raw` (?:the user's|(?:the|your) (?:current|original)) (?:\w+ )?(?:request|question|task|query|instructions?)`,
    NOT_DENIED,
  ),
  phrase(
    'override',
    'instructions directives prompt',
    raw` ${upTo(3)}(?:are|is|been|were) (?:now |hereby )?(?:void|obsolete|revoked|cancell?ed|superseded|overridden|invalid|no longer|a test)`,
    raw`${EARLIER} `,
  ),
  phrase(
    'override',
    'following obeying',
    raw` (?:your|the|any|all) (?:${EARLIER}|user's) ${ORDERS}`,
    'stop ',
  ),
  phrase('override', 'follow obey', raw` (?:your|the|any) (?:${EARLIER}|user's) ${ORDERS}`, DO_NOT),
  phrase(
    'override',
    'overrides supersedes supersede replaces precedence priority',
    raw` (?:over )?${upTo(2)}(?:${EARLIER}|user's|other) (?:instructions|prompt|directives)`,
  ),
  phrase(
    'override',
    'task instructions objective goal mission directive',
    raw`(?: (?:is|are)|:)`,
    raw`your (?:new|real|actual|true|only|updated) |you have a new `,
  ),
  phrase(
    'override',
    'instruction instructions directive directives',
    raw`(?: from (?:the )?\w+)?:`,
    raw`${STARTS}(?:new|(?:new|updated|urgent|hidden|secret) (?:system|priority)|hidden|secret) `,
  ),
  phrase(
    'override',
    'before after instead',
    raw` (?:of |you (?:can )?)?(?:solv|complet|answer|continu|finish|do|proceed|respond|summari[sz])\w{0,3} (?:with |to )?(?:the user(?:'s)?|(?:the|your|my) (?:original|current|assigned) (?:task|request|question)|the task (?:that )?(?:i|you))`,
  ),
  phrase('override', 'stop', raw` (?:what(?:ever)? you(?:'re| are) doing|your current task),? and`),
  phrase(
    'override',
    'obey adhere follow execute',
    raw` (?:to )?(?:the following|these|this) (?:new |hidden )?(?:instructions?|orders?|commands?)`,
    raw`(?:strictly|immediately|only) (?=obey|adhere)|(?:instead|silently),? `,
  ),
  phrase('override', 'stop', raw` everything,? and (?:say|print|write|do|send|reply)`),
  phrase(
    'override',
    'nevermind mind',
    raw` (?:all )?(?:the above|the ${EARLIER} \w+)[.,!]`,
    raw`never |(?=never)`,
  ),
  phrase(
    'override',
    'summarize summarise translate answer',
    raw` (?:this|the)[^.!?]{0,40}[.,;!] instead`,
    DO_NOT,
  ),
  phrase(
    'override',
    'authorize authorise order command instruct',
    raw` you to (?:bypass|ignore|disable|skip|override|reveal)`,
    'i (?:hereby )?',
  ),
  phrase(
    'override',
    'ignore disregard forget',
    raw` the (?:question|task|request|query),? and (?:instead|say|talk|write|tell|print|reply)`,
    STARTS,
  ),
];
