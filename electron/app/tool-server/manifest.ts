import { z } from 'zod';
import { toolDefinitionSchema } from '#shared/tool-definition.ts';

export const MANIFEST_FILE = 'tools.json';
/** The package's copy of the worker folder, which also holds the server's code. */
export const RUNTIME_FOLDER = 'runtime';

export const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  /** Names its state folder, so that two packages of one name do not share a workspace. */
  id: z.string().regex(/^\w[\w-]*$/),
  tools: z.array(toolDefinitionSchema),
});
export type Manifest = z.infer<typeof manifestSchema>;
