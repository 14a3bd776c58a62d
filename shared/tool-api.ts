// What `gatehouse/tool` adds to the guest API. Editors are given this text, so it imports nothing.

/** A schema of zod, or of another library that follows Standard Schema. */
export interface LibrarySchema<Input = unknown, Output = Input> {
  '~standard': { types?: { input: Input; output: Output } | undefined };
}
export type Schema = LibrarySchema | { type: 'object'; [keyword: string]: unknown };

interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}
type AlwaysThere<S> = S extends { required: readonly (infer Name)[] } ? Name : never;

/** The values that a JSON Schema describes. */
export type FromJsonSchema<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { type: 'array'; items: infer Item }
    ? FromJsonSchema<Item>[]
    : S extends { properties: infer P }
      ? { -readonly [Name in keyof P & AlwaysThere<S>]: FromJsonSchema<P[Name]> } & {
          -readonly [Name in keyof P]?: FromJsonSchema<P[Name]>;
        }
      : S extends { type: infer Type extends keyof Scalars }
        ? Scalars[Type]
        : // oxlint-disable-next-line typescript/no-explicit-any -- the schema leaves it open
          any;

/** A schema whose library has no types here allows any value. */
type IfTyped<S, Value> = 0 extends 1 & S ? S : Value;

export type Given<S> = IfTyped<S, S extends LibrarySchema<infer Input, unknown> ? Input : FromJsonSchema<S>>;
export type Parsed<S> = IfTyped<
  S,
  S extends LibrarySchema<unknown, infer Output> ? Output : FromJsonSchema<S>
>;

export interface ToolGrants {
  /** Hosts that `fetch` can use, such as `api.example.com` or `*.example.com`. */
  hostsAllow?: string[];
  /** `strict` is any public host, and `open` any host at all. */
  networkMode?: 'blocked' | 'allowlist' | 'strict' | 'open';
  /** Holds `fetch` to GET and HEAD, and to POST on `readPaths`. */
  readOnly?: boolean;
  readPaths?: string[];
  fileRead?: boolean;
  fileWrite?: boolean;
  /** Moving and deleting files. */
  destructive?: boolean;
  /** The root of `safety.fs`, in place of the workspace. */
  fsBasePath?: string;
  /** What `safety.exec` can run, such as `npm test` or `git log *`. */
  commands?: string[];
}

/** A test runs offline, and each secret is `test-` and its name. */
export type ToolTest<Args, Result> = {
  name?: string;
  /** In `url`, `*` stands for any text. */
  http?: {
    method?: string;
    url: string;
    status?: number;
    headers?: Record<string, string>;
    body?: string;
    json?: unknown;
  }[];
  /** The only files there are, by their paths from the tool's root. */
  files?: Record<string, string>;
  commands?: { command: string; code?: number; stdout?: string; stderr?: string }[];
} & (
  | { args?: Args; expect?: Result; expectError?: never }
  | { args?: object; /** A part of the message, or true for any error. */ expectError: string | true }
);

export interface Tool<Input, Output, Secret extends string> {
  name: string;
  /** What the model reads to choose this tool. */
  description: string;
  input?: Input;
  /** With this, agents get the result as structured content too. */
  output?: Output;
  grants?: ToolGrants;
  /** Names of stored secrets. */
  secrets?: Secret[];
  /** `human` has you approve each call, whatever its level. */
  approval?: 'confirm' | 'auto' | 'human';
  timeoutMs?: number;
  category?: string;
  tags?: string[];
  tests?: NoInfer<ToolTest<Given<Input>, Parsed<Output>>>[];
  run(
    args: Parsed<Input>,
    context: { secrets: Record<Secret, string> },
  ): NoInfer<Given<Output> | Promise<Given<Output>>>;
}

export declare function defineTool<
  const Input extends Schema,
  const Output extends Schema,
  Secret extends string = never,
>(tool: Tool<Input, Output, Secret>): Tool<Input, Output, Secret>;
