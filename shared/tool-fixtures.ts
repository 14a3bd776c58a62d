import { z } from 'zod';

const httpReplySchema = z.strictObject({
  /** GET if left out. */
  method: z.string().optional(),
  /** The whole address, in which `*` stands for any text. */
  url: z.string(),
  status: z.int().min(200).max(599).optional(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.string().optional(),
  json: z.unknown().optional(),
});
export type HttpReply = z.infer<typeof httpReplySchema>;

const commandReplySchema = z.strictObject({
  /** The program and its arguments with spaces between, in which `*` stands for any text. */
  command: z.string(),
  code: z.int().optional(),
  stdout: z.string().optional(),
  stderr: z.string().optional(),
});

/** All that an offline test run can reach. */
export const fixturesSchema = z.object({
  http: z.array(httpReplySchema).optional(),
  /** Texts, by their paths from the tool's root. */
  files: z.record(z.string(), z.string()).optional(),
  commands: z.array(commandReplySchema).optional(),
});
export type Fixtures = z.infer<typeof fixturesSchema>;

/** Starts the error for an access that an offline run has no fixture for. */
export const NO_FIXTURE = 'The test has no reply for';
