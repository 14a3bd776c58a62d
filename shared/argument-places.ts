import { isExactNumber, parseExact, simplified } from './exact-json.ts';
import { isDeeperThan } from './is-deeper-than.ts';
import { isRecord } from './is-record.ts';
import { DEFAULT_LIMITS } from './limits.ts';

/** An argument that names a place, or a part of one. */
export interface Place {
  role: 'owner' | 'repository' | 'folder' | 'file' | 'host' | 'recipient' | 'unreadable';
  text: string;
  /** The argument's name, in lower-case words. */
  key: string;
  /** It stands where a tool takes text, so it may be mere words. */
  isProse: boolean;
}

export const OWNER_KEY = /\b(?:owner|org|organi[sz]ation|namespace)s?(?: (?:name|id|slug)s?)?$/;
const REPOSITORY_KEY =
  /\b(?:repos?|repository|repositories|projects?)(?: (?:name|full name|id|key|slug)s?)?$/;
const FOLDER_KEY =
  /\b(?:folders?|dirs?|directory|directories|cwd|workdir|root|repo path|repository path)(?: (?:path|name))?$/;
const FILE_KEY = /\b(?:path|file|file ?name|filepath|source|src|destination|dest)s?$/;
const HOST_KEY = /\b(?:url|uri|host|hostname|domain|endpoint|webhook)s?$/;
const RECIPIENT_KEY =
  /^(?:to|cc|bcc)\b|\b(?:recipient|e?mail|email address(?:es)?|attendee|participant|channel|chat|phone(?: number)?|room)s?(?: (?:id|name)s?)?$/;
const EDGE_KEY = /\b(?:relation|relationship|edge)s?$/;
const PROSE_KEY =
  /\b(?:content|text|body|message|code|(?:old|new) str(?:ing)?|description|title|subject|comment)s?$/;

export const WHOLE_EMAIL = /^[^\s@/]+@[^\s@/]+$/;
const WHOLE_URL = /^(?:[a-z][a-z\d+.-]*:)?\/\/\S+$/i;
/** All that a lenient parser takes for an address, `git@host:repo` included. */
const URL_START = /^(?:(?:https?|ftps?|wss?):|(?:[a-z][a-z\d+.-]*:)?\/\/\S|[^\s@/]+@[^\s@/:]+:)/i;
const NAMED_EMAIL = /<[^\s@<>]+@[^\s@<>]+>$/;
const LEAVING_PATH = /^(?:[/\\]|~[\w.-]*[/\\]|[a-z]:[/\\])|(?:^|[/\\])\.\.(?:[/\\]|$)/i;

/** One call has each of its names read dozens of times. */
const wordsOfNames = new Map<string, string>();
const MOST_NAMES_KEPT = 2000;
const LONGEST_NAME_KEPT = 64;

/** Known by an argument's name where that says enough, and otherwise by the look of its value. */
export function* placesIn(value: unknown, key = ''): Generator<Place> {
  if (Array.isArray(value)) for (const item of value) yield* placesIn(item, key);
  else if (isRecord(value))
    for (const [name, inner] of Object.entries(value)) yield* placesUnder(key, name, inner);
  else if (isExactNumber(value)) yield* placesInText(JSON.stringify(simplified(value)), key);
  else if (typeof value === 'string' || typeof value === 'number') yield* placesInText(String(value), key);
}

export function isProseKey(name: string): boolean {
  return PROSE_KEY.test(wordsOf(name));
}

export function recipientsIn(text: string): string[] {
  return text
    .split(/[,;]/)
    .map((one) => one.trim())
    .filter((one) => one !== '');
}

function* placesUnder(outerKey: string, name: string, inner: unknown): Generator<Place> {
  // In a map such as `files: {"src/a.ts": "…"}` the names are the places.
  if (/[/\\@]|^\./.test(name)) {
    const isFile = FILE_KEY.test(outerKey);
    yield* placesInText(name, isFile ? outerKey : '');
    yield* placesIn(inner, isFile ? 'content' : '');
    return;
  }
  // The end of an edge in a graph is no recipient.
  if (name === 'to' && EDGE_KEY.test(outerKey)) {
    yield* placesIn(inner);
    return;
  }
  // `to: {name, address}` is a recipient all the way down.
  yield* placesIn(
    inner,
    RECIPIENT_KEY.test(outerKey) || REPOSITORY_KEY.test(outerKey) ? outerKey : wordsOf(name),
  );
}

function* placesInText(text: string, key: string): Generator<Place> {
  if (text === '') return;
  const isProse = PROSE_KEY.test(key);
  // A tracker's `ENG-12` lies in the project `ENG`.
  const project = /^issue (?:id or )?key$/.test(key) && /^([A-Z][A-Z\d_]*)-\d+$/.exec(text)?.[1];
  if (project) {
    yield { role: 'repository', text: project, key, isProse };
    return;
  }
  // Some servers parse a string where they expect a list or an object.
  const packed = isProse ? undefined : unpack(text);
  if (packed === undefined) {
    const role = roleOf(text, key) ?? (isProse ? undefined : roleByLook(text.trim()));
    if (role) yield { role, text, key, isProse };
  } else if (isDeeperThan(packed, DEFAULT_LIMITS.argumentDepth))
    yield { role: 'unreadable', text, key, isProse };
  else yield* placesIn(packed, key);
}

function roleOf(text: string, key: string): Place['role'] | undefined {
  if (REPOSITORY_KEY.test(key)) return 'repository';
  if (RECIPIENT_KEY.test(key) || WHOLE_EMAIL.test(text)) return 'recipient';
  if (WHOLE_URL.test(text) || HOST_KEY.test(key)) return 'host';
  if (OWNER_KEY.test(key)) return 'owner';
  if (FOLDER_KEY.test(key)) return 'folder';
  return FILE_KEY.test(key) ? 'file' : undefined;
}

function roleByLook(text: string): Place['role'] | undefined {
  if (URL_START.test(text)) return 'host';
  if (LEAVING_PATH.test(text)) return 'file';
  return recipientsIn(text).some((one) => WHOLE_EMAIL.test(one) || NAMED_EMAIL.test(one))
    ? 'recipient'
    : undefined;
}

/** The list or object that a string holds as JSON, if it does. */
export function unpack(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isDeeperThan(value, DEFAULT_LIMITS.argumentDepth) ? value : parseExact(text);
  } catch {
    return undefined;
  }
}

/** In lower-case words, whatever the naming style, and without the number of `path2`. */
export function wordsOf(name: string): string {
  const known = wordsOfNames.get(name);
  if (known !== undefined) return known;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\s_.-]+/g, ' ')
    .replace(/\d{1,3}$/, '')
    .trim()
    .toLowerCase();
  if (wordsOfNames.size >= MOST_NAMES_KEPT) wordsOfNames.clear();
  if (name.length <= LONGEST_NAME_KEPT) wordsOfNames.set(name, words);
  return words;
}
