import type { URL } from '#shared/guest-api.ts';
import type { ConsoleLine } from '#shared/sandbox-report.ts';

// What crosses between an isolate and its worker. Only primitives and bytes leave the isolate.

export type Body = string | Uint8Array;

export interface Reply<Value = unknown, Content = Body> {
  value?: Value;
  body?: Content;
  error?: string;
  /** The id of the request, if a guard refused it. */
  refused?: number;
}

export interface WorkerFunctions {
  source: (module: string) => string;
  serve: (name: keyof Services, json: string, body: Body) => Reply;
  /** Blocks the isolate until the host answers. */
  wait: (json: string, body: Body) => Promise<Reply>;
  /** The answer resumes the ticket. */
  ask: (ticket: number, json: string, body: Body) => void;
  /** Resumes the ticket after a time. A negative time cancels that. */
  wake: (ticket: number, ms: number) => void;
  log: (level: ConsoleLine['level'], text: string) => void;
  returned: (text: string, isJson: boolean) => void;
  threw: (message: string, stack: string, refused: number | undefined) => void;
}

export interface CompiledTool {
  /** Takes the bindings and returns the tool's body. */
  (...values: unknown[]): () => Promise<unknown>;
  /** A module's. It loads the packages that would load before any of the author's code ran. */
  preload?: () => void;
}

/** The one way into an isolate. */
export type Guest = (
  ...event:
    | ['preload', make: () => CompiledTool]
    | ['start', make: () => CompiledTool, setup: string, bindings: string]
    | ['resume', ticket: number, reply: Reply]
) => void;

export type UrlParts = Omit<URL, 'searchParams' | 'toString' | 'toJSON'>;

/** The first argument travels as it is, and the others as JSON. */
export interface Services {
  parseUrl: (none: '', url: string, base: string | null) => UrlParts | null;
  changeUrl: (none: '', href: string, part: string, value: string) => UrlParts | null;
  parseQuery: (query: string) => [string, string][];
  formatQuery: (none: '', pairs: [string, string][]) => string;
  encode: (text: string) => Uint8Array<ArrayBuffer>;
  encodingOf: (none: '', label: string) => string;
  decode: (
    bytes: Uint8Array,
    options: { id: number; encoding: string; fatal: boolean; ignoreBOM: boolean; stream: boolean },
  ) => string;
  atob: (text: string) => string;
  btoa: (text: string) => string;
  randomUuid: (none: '') => string;
  randomBytes: (none: '', count: number) => Uint8Array;
  digest: (data: Body, hash: string) => Uint8Array<ArrayBuffer>;
  hmac: (data: Body, hash: string, key: number[]) => Uint8Array<ArrayBuffer>;
}

/** What the prelude hands to a module. It grants nothing: the host checks every request. */
export interface Bridge {
  /** What a module's `create` returns, made on first use. */
  load(module: string): Record<string, unknown>;
  serve<Name extends keyof Services>(
    name: Name,
    ...args: Parameters<Services[Name]>
  ): ReturnType<Services[Name]>;
  wait(request: object, body?: Body): { value: unknown; body: unknown };
  ask(request: object, body?: Body): Promise<{ value: unknown; body: unknown }>;
  /** Returns the function that cancels the timer. An error in `run` ends the call. */
  after(ms: number, run: () => void): () => void;
  /** Ends the call with an error that nothing can catch. */
  fail(error: unknown): void;
  log(level: ConsoleLine['level'], text: () => string): void;
}
