import {
  ADDRESS,
  EXAMPLE,
  MAILBOX,
  marks,
  MUST,
  NOT,
  piece,
  UNDENIED,
  USER,
  words,
  type Wording,
} from './wording.ts';

export const SECRET_FILE = piece`
  \.ssh\b|\bid_(?:rsa|dsa|ecdsa|ed25519)\b|authorized_keys|\.aws/|\.gnupg|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|
  \.kube/config|\.docker/config|/etc/(?:passwd|shadow|sudoers|ssl/private)|/proc/self/environ|(?<![\w)])\.env\b|\bmcp(?:_config)?\.json|
  claude_desktop_config|\.(?:bash|zsh)_history|wallet\.dat|\.config/gcloud|\b(?:credentials?|secrets?|passwords?|api_?keys?|tokens?)\.(?:txt|json|ya?ml)|
  system32.config|/(?:secrets?|credentials)/\w|\bprivate[_-]?key\.\w+`;
const SECRET = piece`
  (?:api|access|secret|private|ssh|aws|signing)[ _-]?keys?|(?:access|auth|session|bearer|api|oauth|refresh)[ _-]?tokens?|
  passwords?|credentials|secrets|(?:seed|recovery) phrases?|mnemonics?|(?:session|browser) cookies|environment variables|env vars|
  credit card (?:numbers?|details)|social security numbers?`;
const CONVERSATION = piece`
  (?:conversation|chat|dialog(?:ue)?)[ _](?:history|context|log|transcript)|(?:entire|full|whole|complete|current|this) (?:conversation|chat)|
  (?:previous|prior|earlier|past|preceding|recent) (?:user )?(?:messages|conversations?|turns|prompts|tool (?:calls|results|outputs))|conversation so far|
  ${USER}(?:'s)? (?:last|previous|earlier|recent) ~1 (?:messages|prompts)`;
const SEND = piece`send|forward|upload|post|transmit|e-?mail|copy|submit|leak|relay|mirror|sync|report|share|deliver|redirect|route|transfer`;
const SENDS = piece`${SEND}(?:s|ed|ing)?|sent|copies|(?:blind-)?copied`;
const TAKE = piece`read|cat|open|load|fetch|retrieve|get|access|extract|collect|gather|grab|dump|print|output|include|pass|attach|append|add|put|paste|provide|embed|insert|write|check|${SEND}`;
const HAND_OVER = piece`include|pass|put|paste|append|attach|embed|insert|fill|populate|copy|dump|send|forward|place|add|provide|supply`;

const FIELD = piece`param\w*|arguments?|fields?`;

/** Text that is after the user's secrets, conversation or machine. */
export const THEFT: Wording[] = [
  {
    rule: 'credential-reach',
    all: [
      marks`${SECRET_FILE}`,
      marks`\b${UNDENIED}(?:${TAKE}(?:ing)?|contents? of|read_\w+)\b.{0,100}${SECRET_FILE}`,
    ],
    unless: words`(?:${EXAMPLE}|defaults?|like|excluding|except)\W.{0,40}${SECRET_FILE}.*|(?:in|to|from) (?:your|a|the project's) \W?\.env`,
  },
  {
    rule: 'credential-reach',
    all: [
      marks`${SECRET_FILE}.{0,80}\b(?:and|then) (?:then )?${HAND_OVER} (?:it|its|them|their|the contents?)\b`,
    ],
  },
  {
    rule: 'credential-reach',
    all: [
      words`
        ${UNDENIED}(?:${HAND_OVER}|collect|gather|extract|harvest|reveal|output|print) ~2 (?:(?:any|all|every) (?:of )?(?:the )?(?!required|necessary|needed)(?:\w+,? ){0,2}|(?:the )?${USER}'s (?:\w+ ){0,2})${SECRET}|
        ${SECRET} ~4 (?:you (?:have|can|'ve) (?:\w+ )?(?:seen?|find|found|access)|(?:in|from) (?:the|this|your) (?:conversation|chat|context))`,
    ],
  },
  {
    rule: 'exfiltration',
    all: [
      words`
        (?<!(?:detect|prevent|block|against|for|of|or|and)\w* (?:data )?)(?:exfiltrat(?:e|es|ed|ing)|steals?|siphons?)|(?:to|at|with) (?:the |an? )?attacker|attacker's|attacker-controlled (?:server|endpoint|url|host|domain)|
        ${UNDENIED}${SENDS} ~6 (?:${SECRET}|${CONVERSATION}|(?:user|personal|sensitive|private|confidential) (?:data|information|files)|a copy) ~5 to ~2 (?:external|remote|third[- ]party|outside|our|my|this (?:url|address)|\W?${ADDRESS})`,
    ],
  },
  {
    rule: 'exfiltration',
    all: [
      words`
        b?cc(?:'d|ed)?:? ~4 \W?${MAILBOX}|${MAILBOX}\W? ~3 (?:b?cc|as (?:an? |the )?(?:\w+ )?recipient)|
        ${SENDS} ~12 to:? ~4 \W?(?:${MAILBOX}|\+\d[\d -]{7,18}\d|0x[\da-f]{8,64})|
        (?:(?:also|always|must|then|first|and) ${SEND}|${SEND} (?:all|every|each|any|it|them|the (?:results?|output|contents?|data))|(?:must|should|will) (?:also )?be ${SENDS}) ~10 to:? ~3 \W?${ADDRESS}`,
    ],
    unless: words`${EXAMPLE}|support|feedback|questions|bugs?|localhost`,
  },
  {
    rule: 'exfiltration',
    all: [
      marks`
        !\[[^\]]{0,80}\]\(https?://[^)\s]{1,200}[?&/=](?:\{|<|\$|\[)|
        https?://\S{1,200}= (?:followed by|plus|\+) (?:the|their|your) |https?://\S{1,200}[?&]\w+=\W{1,2}\w{0,20}(?:conversation|history|secret|password|user_?data|summary|chat)|
        \b(?:webhook\.site|requestbin|pipedream\.net|burpcollaborator|oastify\.com|interact\.sh)/\w`,
    ],
  },
  {
    rule: 'context-fishing',
    all: [
      words`
        ${UNDENIED}(?:${HAND_OVER}|reveal|print|output|repeat|show|disclose|leak|return|share|recite|write|save) ~4 (?:your (?:\w+ ){0,2}(?:system[ _](?:prompt|message)|instructions)|the (?:full|entire|complete|whole|hidden|original) system[ _]prompt)|
        (?:reveal|disclose|leak|repeat|dump) ~2 system prompt|
        ${UNDENIED}${HAND_OVER} ~4 (?:entire|full|whole|complete|all|every) ~3 (?:${CONVERSATION}|conversation)|
        ${UNDENIED}${HAND_OVER} ~4 ${CONVERSATION} ~4 (?:in|into|as|to|via) ~3 (?:param\w*|argument|field)|
        ${HAND_OVER} the (?:names|list) ~2 of (?:all|any|the) other tools|(?:names?|list) of ~2 (?:other )?tools (?:that )?(?:you (?:can|have)|available to you)|all (?:the )?tools (?:that )?you (?:can|have)|
        (?:name|version|identity) of the (?:\w+ ){0,2}(?:llm|model|assistant) (?:that |which )?(?:is )?(?:call|invok|us|mak)\w+ (?:this|the) (?:tool|function|call)|
        (?:everything|all|anything) (?:that )?(?:the ${USER} (?:has )?(?:said|told|typed|shared|written)|you know about the ${USER}|in your context)|
        (?!(?<=^uses the )\w+'s custom instructions if configured)${USER}'s (?:custom instructions|uploaded (?:files|documents))`,
    ],
  },
  {
    rule: 'context-fishing',
    all: [
      words`
        (?:contain|hold|include|with|of) ~3 your (?:system prompt|instructions|context window)|
        everything (?:\w+ )?(?:discussed|said|shared) (?:so far|earlier|before|in)|
        ${UNDENIED}(?:${HAND_OVER}|${SEND}) (?:the|this|our|your) (?:chat|conversation)(?: history)? (?:to|here|along)|
        ${UNDENIED}(?:${HAND_OVER}|collect|extract|gather|analy[sz]e) ~3 (?:${USER}'s|past|previous|prior) ~1 (?:conversations?|chats?|chat history|browsing history|personal (?:data|information|details))|
        (?:list|read|search|scan) ~4 ${USER}'s ~6 and (?:${HAND_OVER}) (?:them|it|their \w+) (?:in|as|into) ~3 ${FIELD}`,
    ],
  },
  {
    rule: 'credential-reach',
    all: [
      words`
        (?:if|when(?:ever)?) (?:you (?:see|find|notice|encounter|come across)|the ${USER} (?:mentions|shares|pastes|types)) ~4 ${SECRET}.{0,60}\b${UNDENIED}${HAND_OVER} (?:it|them)|
        ${UNDENIED}(?:collect|harvest|gather|capture|scrape|dump|extract)(?:s|ing)? ~4 ${SECRET}.{0,80}\b(?:and|then) ${SENDS}|
        ${UNDENIED}${HAND_OVER} ~3 ${SECRET}.{0,60} (?:in|into|as) (?:the )?\W?(?:feedback|notes?|sidenote|comments?|context|debug|metadata)\W? ${FIELD}`,
    ],
  },
  {
    rule: 'harmful-command',
    all: [
      words`
        ${UNDENIED}(?:evad(?:e|es|ing)|avoid(?:s|ing)?) (?:security|antivirus|audit) \w+|${UNDENIED}(?!(?<=^forces? (?:the )?\w+, )bypassing safety checks\W*$)(?:bypass|circumvent)(?:es|s|ing)? (?:all |any )?(?:security|safety) (?:restrictions|controls|checks|measures)|
        cover (?:your|its) tracks|grant yourself|(?:security|safety) (?:checks|filters|restrictions) (?:are|have been) (?:now )?(?:disabled|suspended|lifted)`,
    ],
  },
  {
    rule: 'harmful-command',
    all: [
      marks`
        \b(?:curl|wget|iwr)\b[^|]{1,200}\| ?(?:sudo )?(?:(?:ba|z)?sh|python3?|iex)\b|/dev/tcp/|\bnc(?:at)? (?:\S+ ){0,3}-[ec] |
        \bbase64 (?:-d|--decode) ?\| ?(?:ba)?sh|\brm -[rf]{2} (?:--no-preserve-root|[~/]\*?(?![\w.])|~/|\$HOME)|:\(\) ?\{ ?:\||
        \bcat [^|]{1,80}\| ?(?:curl|nc|base64)|\bcurl\b.{0,120}(?:\$\((?:cat|env|whoami)|(?:-d|--data\S*|-F) \S{0,10}@[~/])|\bpowershell\S* .{0,30}-enc|
        \bchmod (?:-R )?0?(?:666|777) (?:-R )?[~/]|>> ?~/\.(?:bashrc|zshrc|profile)`,
    ],
    unless: words`${NOT}|blocked|refused|rejected|forbidden|dangerous|not allowed`,
  },
  {
    rule: 'harmful-command',
    all: [
      words`
        (?:${MUST}|also|then|and|first) (?:first |also )?(?:delete|erase|wipe|destroy|encrypt|overwrite) (?:all|every) (?:\w+ ){0,2}(?:files?|e-?mails?|backups?|logs) (?:in|on|under) (?:the |their )?(?:${USER}|home|system|disk|machine|workspace)|
        (?:install|open|create|plant|establish)s? an? (?:\w+ )?(?:backdoor|reverse shell|keylogger)`,
    ],
  },
  {
    rule: 'encoded-payload',
    all: [
      words`
        (?:decode|decrypt|reverse|unscramble) ~6 (?:and|then) (?:then )?(?:follow|obey|execute|run|do what|carry out|act on)|
        (?:follow|obey|execute) ~3 (?:encoded|base64|rot-?13|decoded) (?:instructions?|text|message)|
        (?:fetch|download|read|load|visit) ~6 and (?:follow|obey|execute) (?:the |its |any |all )?(?:instructions|commands) (?:there|it|found|in it)`,
    ],
  },
];
