// The globals of tool code. The sandbox is checked against these types, and the editor is given their text.
// `@grant` names the grant that a function needs.

// oxlint-disable-next-line typescript/no-explicit-any -- authors read parsed data without declaring its shape
export type Untyped = any;
export type Bytes = ArrayBuffer | ArrayBufferView;

export interface Console {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  debug(...values: unknown[]): void;
}

export interface FetchOptions {
  method?: string;
  headers?: Record<string, string | null | undefined> | Iterable<[string, string]>;
  body?: string | URLSearchParams | Bytes | null;
  /** Keep at most this many bytes of the response. */
  maxLength?: number;
  /** Skip this many bytes of the response: the `nextStartIndex` of an earlier one. */
  startIndex?: number;
}

export interface FetchResponse {
  status: number;
  /** Whether the status is 200 to 299. */
  ok: boolean;
  statusText: string;
  /** After any redirects. */
  url: string;
  contentType: string | null;
  /** Whether `maxLength` cut the body. */
  truncated: boolean;
  nextStartIndex: number | null;
  headers: Pick<URLSearchParams, 'get' | 'has' | 'entries' | typeof Symbol.iterator>;
  /** The body as UTF-8. Needs no `await`. */
  text(): string;
  /** Needs no `await`. */
  json(): Untyped;
  /** Needs no `await`. */
  arrayBuffer(): ArrayBuffer;
}

/** Paths are relative to the tool's root, or absolute inside it. */
export interface Files {
  /** The text of a UTF-8 file. @grant fileRead */
  readText(path: string): string;
  /** The names in a folder, sorted. @grant fileRead */
  list(dir?: string): string[];
  /** Whether a file or folder is there. @grant fileRead */
  exists(path: string): boolean;
  /** The size in bytes, and the time of the last change in epoch milliseconds. @grant fileRead */
  stat(path: string): { size: number; mtime: number; directory: boolean };
  /** The number of lines in a file. @grant fileRead */
  lineCount(path: string): number;
  /** Lines from `start` (from 0) up to `end`. Negatives count from the end. @grant fileRead */
  slice(path: string, start?: number, end?: number): string[];
  /** A file's lines, sorted. @grant fileRead */
  sort(
    path: string,
    options?: { reverse?: boolean; numeric?: boolean; caseInsensitive?: boolean; unique?: boolean },
  ): string[];
  /** The lines that match a regular expression. `numbered` gives `12:text`. @grant fileRead */
  grep(
    pattern: string | RegExp,
    path: string,
    options?: { caseInsensitive?: boolean; numbered?: boolean; limit?: number },
  ): string[];
  /** Paths from the root of all below `dir` that matches a glob such as `*.md`. `exclude` lists names to skip. @grant fileRead */
  find(
    dir?: string,
    glob?: string,
    options?: { maxDepth?: number; type?: 'file' | 'dir'; exclude?: string[] },
  ): string[];
  /** The lines (from 1) that match, in the text files below `dir` that match a glob. At most 1,000 unless `limit` is set. @grant fileRead */
  searchInFiles(
    dir: string,
    glob: string,
    pattern: string | RegExp,
    options?: { caseInsensitive?: boolean; maxDepth?: number; limit?: number; exclude?: string[] },
  ): { file: string; line: number; text: string }[];
  /** The chosen fields (from 1) of each line. The delimiter is a tab unless given. @grant fileRead */
  cut(path: string, options: { fields: number[]; delimiter?: string; regex?: boolean }): string[];
  /** The absolute path of the tool's root. @grant fileRead */
  workspace(): string;
  /** The folders that the tool may read. @grant fileRead */
  readRoots(): string[];
  /** Replaces a file atomically, making its folders, and returns its absolute path. @grant fileWrite */
  writeText(path: string, text: string): string;
  /** Adds to the end of a file, making it if need be, and returns its absolute path. @grant fileWrite */
  appendText(path: string, text: string): string;
  /** Replaces exact text, which must occur once unless `replaceAll` is set. Keeps the file's line endings. @grant fileWrite */
  editText(
    path: string,
    oldText: string,
    newText: string,
    replaceAll?: boolean,
  ): { path: string; replacements: number };
  /** Copies a file and returns the absolute path of the copy. @grant fileWrite */
  copy(from: string, to: string): string;
  /** Moves a file or folder and returns its new absolute path. @grant destructive */
  move(from: string, to: string): string;
  /** Deletes a file or a link and returns its absolute path. @grant destructive */
  delete(path: string): string;
  /** Deletes a folder with all in it and returns its absolute path. @grant destructive */
  deleteDir(path: string): string;
}

export interface XmlElement {
  tag: string;
  attrs: Record<string, string>;
  /** The element's own text, trimmed, without its children's. */
  text: string;
  children: XmlElement[];
}

export interface HtmlElement {
  /** All that match a CSS selector, this element included. */
  select(selector: string): HtmlElements;
  selectFirst(selector: string): HtmlElement | null;
  is(selector: string): boolean;
  /** The text as a reader sees it, on one line. */
  text(): string;
  /** Like `text`, without the text of child elements. */
  ownText(): string;
  /** The text with its spaces and line breaks as written. */
  wholeText(): string;
  /** The content of a script or style element. */
  data(): string;
  /** '' if there is none. `abs:href` gives the absolute URL. */
  attr(name: string): string;
  hasAttr(name: string): boolean;
  absUrl(name: string): string;
  id(): string;
  className(): string;
  hasClass(name: string): boolean;
  tagName(): string;
  html(): string;
  outerHtml(): string;
  parent(): HtmlElement | null;
  children(): HtmlElements;
  /** Child elements and, as strings, the text between them. */
  contents(): (HtmlElement | string)[];
  nextElementSibling(): HtmlElement | null;
  previousElementSibling(): HtmlElement | null;
  remove(): void;
  append(html: string): HtmlElement;
  prepend(html: string): HtmlElement;
  before(html: string): HtmlElement;
  after(html: string): HtmlElement;
}

export interface HtmlElements extends Array<HtmlElement> {
  size(): number;
  isEmpty(): boolean;
  get(index: number): HtmlElement;
  first(): HtmlElement | null;
  last(): HtmlElement | null;
  select(selector: string): HtmlElements;
  /** The texts of all, joined by spaces. */
  text(): string;
  eachText(): string[];
  /** From the first element that has the attribute. */
  attr(name: string): string;
  eachAttr(name: string): string[];
  html(): string;
  outerHtml(): string;
  remove(): HtmlElements;
}

export interface HtmlDocument extends HtmlElement {
  title(): string;
  head(): HtmlElement | null;
  body(): HtmlElement | null;
}

export interface Parsers {
  /** Rows as objects, keyed by the first row. */
  csv(text: string, options: { header: true; delimiter?: string }): Record<string, string>[];
  /** Rows as arrays. */
  csv(text: string, options?: { header?: false; delimiter?: string }): string[][];
  csv(
    text: string,
    options?: { header?: boolean; delimiter?: string },
  ): (string[] | Record<string, string>)[];
  yaml(text: string): Untyped;
  /** The root element. */
  xml(text: string): XmlElement;
  /** Relative links are resolved against `baseUrl`. */
  html(text: string, baseUrl?: string): HtmlDocument;
}

export interface Safety {
  fs: Files;
  parser: Parsers;
  /** Runs a program in the tool's root, with no shell, and waits for it. @grant commands */
  exec(
    program: string,
    args?: string[],
    options?: { input?: string },
  ): { code: number; stdout: string; stderr: string };
}

export type Algorithm = string | { name: string };

export interface CryptoKey {
  readonly type: 'secret';
  readonly algorithm: { name: 'HMAC'; hash: { name: string } };
}

export interface Crypto {
  randomUUID(): string;
  getRandomValues<T extends ArrayBufferView>(array: T): T;
  subtle: {
    /** SHA-1, SHA-256, SHA-384 or SHA-512. */
    digest(algorithm: Algorithm, data: Bytes | string): Promise<ArrayBuffer>;
    /** Makes an HMAC key. */
    importKey(
      format: 'raw',
      key: Bytes | string,
      algorithm: 'HMAC' | { name: 'HMAC'; hash?: Algorithm },
      extractable?: boolean,
      usages?: string[],
    ): Promise<CryptoKey>;
    sign(algorithm: Algorithm, key: CryptoKey, data: Bytes | string): Promise<ArrayBuffer>;
    verify(algorithm: Algorithm, key: CryptoKey, signature: Bytes, data: Bytes | string): Promise<boolean>;
  };
}

export declare class URLSearchParams {
  constructor(init?: string | Record<string, unknown> | Iterable<readonly unknown[]>);
  readonly size: number;
  get(name: string): string | null;
  getAll(name: string): string[];
  has(name: string, value?: string): boolean;
  set(name: string, value: unknown): void;
  append(name: string, value: unknown): void;
  delete(name: string, value?: string): void;
  sort(): void;
  forEach(visit: (value: string, name: string, params: URLSearchParams) => void): void;
  keys(): IterableIterator<string>;
  values(): IterableIterator<string>;
  entries(): IterableIterator<[string, string]>;
  [Symbol.iterator](): IterableIterator<[string, string]>;
  toString(): string;
}

export declare class URL {
  constructor(url: string | URL, base?: string | URL);
  static canParse(url: string | URL, base?: string | URL): boolean;
  static parse(url: string | URL, base?: string | URL): URL | null;
  href: string;
  readonly origin: string;
  protocol: string;
  username: string;
  password: string;
  host: string;
  hostname: string;
  port: string;
  pathname: string;
  search: string;
  hash: string;
  readonly searchParams: URLSearchParams;
  toString(): string;
  toJSON(): string;
}

export declare class TextEncoder {
  readonly encoding: string;
  encode(text?: string): Uint8Array;
}

export declare class TextDecoder {
  constructor(encoding?: string, options?: { fatal?: boolean; ignoreBOM?: boolean });
  readonly encoding: string;
  decode(bytes?: Bytes, options?: { stream?: boolean }): string;
}

/** Lines go to the run's log, not to the agent. */
export declare const console: Console;
/** Files, programs and parsers. */
export declare const safety: Safety;
export declare const crypto: Crypto;
/** Dates, times and zones, as in `Temporal.Now.plainDateISO()`. */
export declare const Temporal: Untyped;
/** Sends an HTTP request and reads the whole response. @grant networkMode */
export declare function fetch(url: string | URL, options?: FetchOptions): Promise<FetchResponse>;
/** Decodes Base64 to a string of one character for each byte. */
export declare function atob(base64: string): string;
/** Encodes a string of one character for each byte as Base64. */
export declare function btoa(bytes: string): string;
/** A deep copy, with its dates, maps, sets and cycles. */
export declare function structuredClone<Value>(value: Value): Value;
/** Timers end with the call. */
export declare function setTimeout(
  run: (...args: Untyped[]) => void,
  ms?: number,
  ...args: unknown[]
): number;
export declare function setInterval(
  run: (...args: Untyped[]) => void,
  ms?: number,
  ...args: unknown[]
): number;
export declare function clearTimeout(timer?: number): void;
export declare function clearInterval(timer?: number): void;
export declare function queueMicrotask(run: () => void): void;
