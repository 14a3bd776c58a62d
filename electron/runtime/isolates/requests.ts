import { z } from 'zod';

const path = z.string();

const fileRequestSchema = z.object({
  kind: z.literal('file'),
  action: z.enum([
    'readText',
    'lineCount',
    'slice',
    'sort',
    'grep',
    'cut',
    'list',
    'exists',
    'stat',
    'find',
    'searchInFiles',
    'workspace',
    'readRoots',
    'writeText',
    'appendText',
    'editText',
    'copy',
    'move',
    'delete',
    'deleteDir',
  ]),
  path,
  to: path.optional(),
  maxDepth: z.int().min(0).optional(),
  exclude: z.array(z.string()).optional(),
  replaceAll: z.boolean().optional(),
  /** For an edit, whose body is the old text and then the new. */
  oldLength: z.int().min(0).optional(),
});

const fetchRequestSchema = z.object({
  kind: z.literal('fetch'),
  url: z.string(),
  method: z.string().regex(/^[A-Z-]{1,32}$/, 'expected a method such as GET'),
  headers: z.array(z.tuple([z.string(), z.string()])),
  maxLength: z.int().min(0),
  startIndex: z.int().min(0),
});

const commandRequestSchema = z.object({
  kind: z.literal('command'),
  program: z.string(),
  args: z.array(z.string()),
});

/** What tool code may ask of the host. Text to write, a request's body and a program's input come as the frame's body. */
export const requestSchema = z.discriminatedUnion('kind', [
  fileRequestSchema,
  fetchRequestSchema,
  commandRequestSchema,
]);
export type FileRequest = z.infer<typeof fileRequestSchema>;
export type FetchRequest = z.infer<typeof fetchRequestSchema>;
export type CommandRequest = z.infer<typeof commandRequestSchema>;

export interface Answer {
  /** Shown in the list of accesses. */
  detail: string;
  value?: unknown;
  text?: Uint8Array;
  bytes?: Uint8Array;
}
