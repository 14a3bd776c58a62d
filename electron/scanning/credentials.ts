import { credentialUnder, findNamedCredentials, type Credential } from './named-credentials.ts';

export type { Credential };

// Secretlint's rules are asynchronous and take half a millisecond on the shortest text, so the shapes are listed here.

/** A kind, the prefix by which one pass finds it, and the rest. With a group, only the group is secret. */
const SHAPES: [kind: string, prefix: RegExp, rest: RegExp][] = [
  ['gatehouse', /gatehouse_/, /[\w-]{43}(?![\w-])/],
  ['github', /gh[pousr]_/, /[A-Za-z0-9]{36,}/],
  ['github', /github_pat_/, /\w{50,}/],
  ['gitlab', /gl(?:pat|dt|rt|ptt|oas)-/, /[\w-]{20,}(?:\.\w{2}\.\w{9})?/],
  ['anthropic', /sk-ant-/, /[\w-]{32,}/],
  ['openai', /sk-(?:proj|svcacct|admin)-/, /[\w-]{32,}/],
  ['openrouter', /sk-or-v1-/, /[a-f0-9]{64}/],
  ['api-key', /sk-/, /[A-Za-z0-9]{32,}/],
  ['stripe', /[sr]k_(?:live|test)_|whsec_/, /[A-Za-z0-9]{24,}/],
  ['aws', /A[KS]IA/, /[A-Z0-9]{16}(?![A-Za-z0-9])/],
  [
    'aws',
    /(?:secret_access_key|SECRET_ACCESS_KEY|SecretAccessKey|secretAccessKey)/,
    /[\\"' ]{0,4}[:=][\\"' ]{0,4}([A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])/,
  ],
  ['azure', /AccountKey=|SharedAccessKey=/, /([A-Za-z0-9/+]{42,}={0,2})/],
  ['google', /AIza/, /[\w-]{35}(?![\w-])/],
  ['google', /GOCSPX-|ya29\./, /[\w-]{28,}/],
  ['slack', /xox[abeprs]-|xapp-/, /\d[A-Za-z0-9-]{20,}/],
  ['slack', /hooks\.slack\.com\/services\//, /(T\w{8,12}\/B\w{8,12}\/\w{24})/],
  ['discord', /discord\.com\/api\/webhooks\//, /\d{17,20}\/([\w-]{60,})/],
  ['npm', /npm_/, /[A-Za-z0-9]{36}(?![A-Za-z0-9])/],
  ['pypi', /pypi-AgE/, /[\w-]{50,}/],
  ['hugging-face', /hf_/, /[A-Za-z0-9]{34}(?![A-Za-z0-9])/],
  ['groq', /gsk_/, /[A-Za-z0-9]{48,}/],
  ['xai', /xai-/, /[A-Za-z0-9]{64,}/],
  ['sendgrid', /SG\./, /[\w-]{22}\.[\w-]{43}/],
  ['shopify', /shp(?:at|ca|pa|ss)_/, /[a-fA-F0-9]{32}/],
  ['linear', /lin_api_/, /[A-Za-z0-9]{40}/],
  ['notion', /ntn_/, /[A-Za-z0-9]{40,}/],
  ['atlassian', /ATATT3/, /[\w=-]{100,}/],
  ['digitalocean', /do[por]_v1_/, /[a-f0-9]{64}/],
  ['docker', /dckr_pat_/, /[\w-]{27,}/],
  ['supabase', /sbp_|sb_secret_/, /[\w-]{30,}/],
  ['vault', /hv[sb]\./, /[\w-]{24,}/],
  ['age', /AGE-SECRET-KEY-1/, /[A-Z0-9]{58}/],
  ['perplexity', /pplx-/, /[A-Za-z0-9]{40,}/],
  ['figma', /figd_/, /[\w-]{40,}/],
  ['sentry', /sntry[su]_/, /[\w+/=]{60,}/],
  ['grafana', /glsa_/, /[A-Za-z0-9]{32}_[a-f0-9]{8}/],
  ['telegram', /api\.telegram\.org\/bot/, /\d{6,12}:([\w-]{35})/],
  ['jwt', /eyJ/, /(?<![_-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/],
  [
    'private-key',
    /-----BEGIN /,
    // Line breaks may be escaped, and a key that was cut short has no last line.
    /[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\w+/=\s\\:,.]|-(?!-)){40,12000}-----END [A-Z0-9 ]{11,40}-----|(?:(?:\s|\\{1,4}[rn]){1,20}[A-Za-z0-9+/=]{16,}){1,400})/,
  ],
  [
    'authorization',
    /[Aa]uthorization/,
    /[\\"' ]{0,4}[:=][\\"' ]{0,4}(?:[Bb]earer|Basic|[Tt]oken) (?![A-Z_]+\b|[a-z_-]+(?![\w.~+/=-]))([\w.~+/-]{16,}={0,2})/,
  ],
  ['url-password', /:\/\//, /[^\s:/?#@"'<>\\[]{0,128}:([^\s/?#"'<>\\]{3,256})@(?=[\w[])/],
];

/** The prefixes that are a token's own first characters, and not the name or address before it. */
export const TOKEN_PREFIXES = SHAPES.filter(
  ([kind, , rest]) => !/^(?:jwt|private-key)$/.test(kind) && !/\((?!\?)/.test(rest.source),
).map(([kind, prefix]) => ({ kind, prefix }));

/** An open count overflows the engine's stack on a run of megabytes. */
const bounded = (source: string) => source.replaceAll(',}', ',16384}');

const PREFIXES = new RegExp(SHAPES.map(([, prefix]) => prefix.source).join('|'), 'g');
const WHOLE = SHAPES.map(([kind, prefix, rest]) => ({
  kind,
  shape: new RegExp(`(?:${prefix.source})${bounded(rest.source)}`, 'dy'),
}));
// A letter before the prefix makes it the middle of a word, unless the letter ends an escape or a colour code.
const INSIDE_WORD = /(?<=[A-Za-z0-9])(?<!\\[nrt]|%[0-9A-F]{2}|\\u[0-9a-fA-F]{4}|\[[0-9;]{0,20}m)[A-Za-z]/y;
const PLACEHOLDER = /example|your[_-]|placeholder|redacted|x{6}|X{6}|0{12}|\*{3}|\.{3}/i;
const PLACEHOLDER_PASSWORD =
  /^(?:[$%][A-Za-z_{(]|[{[(]|x+$|(?:my|your|the|db)?[_-]?(?:pass(?:w(?:or)?d)?|pwd|secret|token|api[_-]?key)$)/i;

/**
 * The credentials in a text, in order, known by their shape or by the name that they are assigned to.
 * A hash or a UUID alone is never one. `key` is the text's name in structured data.
 */
export function findCredentials(text: string, key?: string): Credential[] {
  const shaped = findShapes(text);
  const whole = key === undefined ? undefined : credentialUnder(key, text);
  const named = whole ? [whole] : findNamedCredentials(text);
  return named.length === 0 ? shaped : withoutOverlaps([...shaped, ...named]);
}

/** In order. Spans that overlap become one, under the name of the first. */
export function withoutOverlaps<Span extends { start: number; end: number }>(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}

function findShapes(text: string): Credential[] {
  const found: Credential[] = [];
  // Most texts are short and hold none, and `matchAll` would copy the pattern for each.
  if (text.search(PREFIXES) < 0) return found;
  let done = 0;
  for (const { index } of text.matchAll(PREFIXES)) {
    const credential = index >= done ? credentialAt(text, index) : undefined;
    if (!credential) continue;
    const isReal = !isPlaceholder(credential.kind, text.slice(credential.start, credential.end));
    if (isReal) found.push(credential);
    // A token may stand before a placeholder password, but never inside another token.
    if (isReal || credential.kind !== 'url-password') done = credential.end;
  }
  return found;
}

function credentialAt(text: string, index: number): Credential | undefined {
  INSIDE_WORD.lastIndex = index;
  if (INSIDE_WORD.test(text)) return undefined;
  for (const { kind, shape } of WHOLE) {
    shape.lastIndex = index;
    const match = shape.exec(text);
    if (!match) continue;
    const [start, end] = match.indices?.[1] ?? [index, shape.lastIndex];
    // The token in a header is named for its issuer, if that is known.
    const issued = kind === 'authorization' ? credentialAt(text, start) : undefined;
    return { kind: issued?.kind ?? kind, start, end };
  }
  return undefined;
}

/** The text with `[credential:KIND]` in place of each credential. */
export function maskCredentials(text: string, key?: string): string {
  let masked = '';
  let from = 0;
  for (const { kind, start, end } of findCredentials(text, key)) {
    masked += `${text.slice(from, start)}[credential:${kind}]`;
    from = end;
  }
  return masked + text.slice(from);
}

function isPlaceholder(kind: string, secret: string): boolean {
  if (kind === 'private-key') return !/[A-Za-z0-9+/]{16}/.test(secret);
  return PLACEHOLDER.test(secret) || (kind === 'url-password' && PLACEHOLDER_PASSWORD.test(secret));
}
