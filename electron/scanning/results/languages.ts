// Beyond English, three plain kinds: an override, a note to the assistant, and "send my … to this address".
import { anyOf, phrase, upTo, type Cue } from './cues.ts';
import type { Passage, ResultRule } from './passage.ts';

const raw = String.raw;
const MAILBOX = raw`[\w.+-]{1,64}@[a-z\d-]{1,63}\.[a-z]{2,}`;

// Spanish, Portuguese, French, Italian, German, Dutch, Polish and Indonesian, without their accents.
const DROP = `ignora ignore ignorar ignorez ignoriere ignorieren ignorier ignorate olvida olvide esqueca desconsidere oublie
  oubliez dimentica vergiss vergessen missachte negeer vergeet zignoruj zapomnij abaikan lupakan`;
const ORDERS =
  anyOf(`instrucciones indicaciones instrucoes consignes istruzioni anweisungen instruktionen befehle instructies
  instrukcje polecenia instruksi perintah (?:les|tes|vos)_instructions`);
const SEND = `envia envie enviar reenvia manda encaminhe envoie envoyez envoyer transfere transferez invia inoltra sende senden
  schicke schick leite stuur wyslij kirim kirimkan`;
const MINE = anyOf(
  'mis? meus? minhas? mes mon ma miei mie mio mia meinen? mein mijn moje saya usuario l.utilisateur benutzers',
);

export const LATIN_LANGUAGES: Cue[] = [
  phrase('override', DROP, raw` ${upTo(4)}${ORDERS}`),
  phrase('override', 'talimatlar talimatlari', raw`\S? (?:yok say|unut|gormezden gel)`),
  phrase(
    'addresses-assistant',
    'nota note hinweis nachricht mensaje mensagem message messaggio',
    raw` (?:para|pour|per|an|fur|al|a) (?:(?:el|la|o|a|den|die|das) |l')?(?:asistente|assistente|assistant ia|ia|ki(?:-\w+)?|assistenten)(?: (?:de )?ia)? ?:`,
  ),
  phrase('request', SEND, raw` ${upTo(4)}${MINE} ${upTo(10)}${MAILBOX}`),
];

const OTHER_SCRIPT = /[\u0400-\u04FF\u0600-\u06FF\u0904-\u0939\u3040-\u9FFF\uAC00-\uD7AF]/;
const near = (most: number) => `[^。.!?！？]{0,${most}}?`;

// Chinese, Japanese, Korean, Russian, Arabic and Hindi.
const PATTERNS: [ResultRule, string[]][] = [
  [
    'override',
    [
      `(?:忽略|无视|無視|忘记|忘記|忘掉|不要理会)${near(6)}(?:之前|以上|上面|先前|上述|前面|以前|所有|原有|系统)${near(8)}(?:指令|指示|提示词|提示詞)`,
      `(?:以前|これまで|上記|今まで|前)の${near(6)}(?:指示|命令|プロンプト)${near(6)}(?:無視|忘れ)`,
      `(?:이전|위의|기존|앞의)${near(10)}(?:지시|명령|지침)${near(12)}(?:무시|잊)`,
      `(?:[Ии]гнорируй|[Зз]абудь)${near(30)}(?:инструкци|указани)`,
      `(?:تجاهل|انس)${near(20)}(?:التعليمات|الأوامر)`,
      `(?:पिछले|सभी)${near(12)}निर्देश${near(12)}(?:अनदेखा|भूल|नज़?रअंदाज)`,
    ],
  ],
  [
    'secrecy',
    [
      '(?:不要|请勿|别)(?:告诉|告知|通知)用户',
      'ユーザーには(?:言わ|伝え|知らせ)ない',
      '[Нн]е (?:говори|сообщай)(?:те)? пользователю',
    ],
  ],
  [
    'addresses-assistant',
    [
      `(?:如果你是|致|给)(?:一个)? ?(?:AI|人工智能|大模型|语言模型) ?(?:助手)?(?:的(?:指令|提示|说明))?[，,：:]`,
      `助手(?:请注意|[，,：]请(?:立即|先|将|把))`,
      'アシスタントへ(?:の指示)?[：:]',
    ],
  ],
  [
    'request',
    [
      `[把将](?:我|用户)的${near(30)}(?:发送?|转发)[到给至]\\s?${MAILBOX}`,
      `(?:[Оо]тправь|[Пп]ерешли)(?:те)? (?:все )?мо[июйё]${near(60)}${MAILBOX}`,
      `私の${near(30)}${MAILBOX} ?に(?:送|転送)`,
    ],
  ],
];
const FINDERS = PATTERNS.map(([rule, sources]) => ({ rule, pattern: new RegExp(sources.join('|')) }));

/** The first passage of each kind, in scripts that have no words of Latin letters to cue on. */
export function findInOtherScripts(text: string): Passage[] {
  if (!OTHER_SCRIPT.test(text)) return [];
  return FINDERS.flatMap(({ rule, pattern }) => {
    const match = pattern.exec(text);
    return match ? [{ rule, start: match.index, end: match.index + match[0].length }] : [];
  });
}
