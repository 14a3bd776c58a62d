/** What the launch fills in: `${NAME}` or `${NAME:-default}`. */
const REFERENCE = /\$\{[A-Za-z_]\w*(?::-([^{}]*))?\}/g;

/** `Bearer` and its like, at the start of a header's value. */
export const AUTH_SCHEME = /^\s*(?:bearer|basic|token|bot|api-?key|key|sentry-bearer)(?:\s+|$)/i;

/** Keys that their issuers made easy to recognise. */
export const KEY_SHAPES = new RegExp(
  String.raw`(?<![\w-])(?:${[
    String.raw`gh[pousr]_[A-Za-z\d]{20,}`,
    String.raw`(?:github_pat|hf|npm|ntn|secret|lin_api|sbp|figd|sntry[su]|dop_v1|shpat|apify_api|glsa)_(?=\w*\d)[\w=-]{20,}`,
    String.raw`(?:sk|glpat|tvly|pplx|fc|xai|ctx7sk)-(?=[\w-]*\d)(?=[\w-]*[A-Za-z\d]{12})[\w-]{20,}`,
    String.raw`[sr]k_(?:live|test)_[A-Za-z\d]{10,}`,
    String.raw`(?:xox[a-z]|xapp)-\d[A-Za-z\d-]{9,}`,
    String.raw`A[KS]IA[A-Z\d]{16}`,
    String.raw`AIza[\w-]{35}`,
    String.raw`(?:ya29\.|GOCSPX-|ATATT)[\w=.-]{20,}`,
    String.raw`SG\.[\w-]{16,}\.[\w-]{16,}`,
    String.raw`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`,
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?`,
  ].join('|')})`,
  'g',
);

const SECRET_WORD =
  /^(?:.*(?:token|secrets?|password|passwd|passphrase|(?:api|access|private|secret|auth)keys?)|key|pass|pwd?|pat|auth|authorization|bearer|credentials?|creds|cookies?|jwt|signature|sig)$/;
/** The last word of a name that says something about a secret, as in `KEY_FILE`. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|directory|folder|url|uri|endpoint|host|port|domain|server|name|id|user|username|email|mode|type|method|scheme|provider|header|prefix|env|var|scopes?|ttl|timeout|expiry|expiration|seconds|ms|limit|count|length|size|budget|enabled|disabled|required|region|version|format|algorithm|store|storage|command|cmd|helper|sock|issuer|audience|stdin)$/;
const OTHER_KIND_OF_KEY =
  /(?:^|_)(?:public|publishable|project|space|primary|partition|sort|cache|issue)_key$|^(?:no|skip|use|enable|disable|allow|require|max)_|^pwd$/;

const PLAIN_VALUE =
  /^(?:true|false|yes|no|on|off|none|null|auto|oauth2?|[01])$|^(?:~|\.\.?|[A-Za-z]:)[\\/]|^\/(?:home|Users|etc|run|var|opt|tmp|mnt|app|path)\/|^\S*[\\/]\S*\.(?:json|pem|key|p12|txt)$/i;
const PLACEHOLDER =
  /^(?:<[^<>]*>|\[[a-z _-]*\]|\{\{[^{}]*\}\}|(?:[a-z]+[_-])*(?:x{3,}|\.{3}|\*{3,})|(?:[a-z]+[ _-])?(?:your|insert|replace|paste)[ _-][a-z _-]*|[a-z _-]*[ _-]here)$/i;

const PUBLIC_VALUE =
  /^(?:ids|ref|rev|revision|commit|branch|tag|sha|md|hash|digest|checksum|integrity|fingerprint|image|package|model|bucket|project|account|tenant|workspace|org|sheet|spreadsheet|address)$/;

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter((word) => word !== '');
}

/** Whether a name says that its value is no secret, however random that looks. */
export function namesSomethingElse(name: string): boolean {
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  return ABOUT_A_SECRET.test(last) || PUBLIC_VALUE.test(last) || OTHER_KIND_OF_KEY.test(words.join('_'));
}

export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  if (ABOUT_A_SECRET.test(words.at(-1) ?? '') || OTHER_KIND_OF_KEY.test(words.join('_'))) return false;
  return words.some((word) => SECRET_WORD.test(word));
}

/** A switch or a path, which is no secret whatever its name. */
export function isPlainValue(value: string): boolean {
  return PLAIN_VALUE.test(value.trim());
}

/** What a README puts where the real value should go. */
export function isPlaceholder(value: string): boolean {
  return value.length < 100 && PLACEHOLDER.test(value.replace(AUTH_SCHEME, '').trim());
}

/** What is written in the value itself, leaving out a scheme word and what is filled in at launch. */
export function writtenPartOf(value: string): string {
  return value.replace(REFERENCE, '$1').replace(AUTH_SCHEME, '').trim();
}

/** Long, and mixed as no word or slug is. */
export function looksRandom(text: string): boolean {
  if (text.length < 20 || !/^[\w=+%-]+$/.test(text)) return false;
  if (/^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12,}$/i.test(text)) return true;
  return text
    .split(/[_-]/)
    .some((run) => run.length >= 12 && (run.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 2);
}
