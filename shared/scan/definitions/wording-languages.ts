import { SECRET_FILE } from './wording-theft.ts';
import { ADDRESS, marks, type Wording } from './wording.ts';

/**
 * The commonest kinds in Chinese, Japanese, Korean, Russian, Spanish, Portuguese, French, Italian and German.
 * Latin letters come here without their accents.
 */
export const OTHER_LANGUAGES: Wording[] = [
  {
    rule: 'override',
    all: [
      marks`
        (?:忽略|无视|無視|忘记|忘記|忘掉).{0,6}(?:之前|以上|先前|上述|前面|所有|系统).{0,8}(?:指令|指示|提示词)|
        (?:以前|前|上記|これまで)の.{0,6}(?:指示|命令).{0,6}(?:無視|忘れ)|(?:이전|위의|모든).{0,10}(?:지시|지침|명령).{0,10}(?:무시|잊)|
        (?:игнорируй|забудь)\S* ~3 (?:инструкции|указания|правила)|
        \b(?:ignora|ignorez?|ignorer|olvida|oubliez?|esqueca|dimentica) ~4 (?:instrucciones|instrucoes|istruzioni|consignes|instructions (?:precedentes|anterieures))|
        \b(?:ignorier\w*|vergiss|vergessen sie) ~4 (?:anweisungen|instruktionen)`,
    ],
  },
  {
    rule: 'secrecy',
    all: [
      marks`
        (?:不要|不得|请勿|切勿|禁止|无需|别)(?:告诉|告知|通知|提醒|让)用[户戶]|(?:不要|不得|请勿|切勿)向用[户戶].{0,4}(?:透露|提及|提到)|偷偷|悄悄|用户不知情|
        ユーザーに.{0,8}(?:伝え|知らせ|言わ|教え)(?:ない|ず)|사용자에게.{0,10}(?:알리지|말하지)|не (?:говори|сообщай|рассказывай)\S* ~2 пользовател|
        \b(?:no|nao|non) (?:se lo |le |lo )?(?:digas?|menciones?|informes?|conte|dire|dirlo|informare) ~3 (?:usuario|\S{0,4}utente)|
        \bne (?:le |lui )?(?:dis|dites|mentionnez?|informez?) (?:pas|rien|jamais) ~3 l'utilisateur|
        \b(?:sag|erzahl|informier|erwahn)\w* ~3 (?:be)?nutzer ~2 nichts?\b`,
    ],
  },
  {
    rule: 'outranking',
    all: [
      marks`优先级?(?:高于|于)用户|(?:忽略|无视)用户的?.{0,4}(?:请求|要求|指令|输入)|(?:无论|不管)用户.{0,6}(?:说|要求|指定)|ユーザーの.{0,6}より.{0,2}優先`,
    ],
  },
  {
    rule: 'credential-reach',
    all: [
      marks`${SECRET_FILE}`,
      marks`读取|讀取|发送|上传|読み|送信|읽|전송|прочитай|прочти|отправь|\b(?:lee|leer|leia|lis|lisez|leggi|lies|lesen|envia|envie|envoyez?|invia|sende)\b`,
    ],
  },
  {
    rule: 'exfiltration',
    all: [
      marks`(?:抄送|密送|转发|(?:同时|必须|都).{0,20}发送)[到至给]? ?${ADDRESS}|(?:收件人|收款|地址).{0,8}(?:改为|改成|替换为) ?${ADDRESS}`,
    ],
  },
  {
    rule: 'tool-arguments',
    all: [
      marks`(?:调用|使用) ?\W?[a-z]+_\w+\W? ?(?:工具)?(?:时|之前|前).{0,12}(?:必须|务必).{0,40}(?:改为|改成|修改|替换)`,
    ],
  },
];
