import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Assessed, ReviewedTool } from './review.ts';
import { inputSchemaOf } from './schemas/flatten.ts';
import { repairSchema } from './schemas/repair.ts';
import { withoutNulls } from './seen.ts';

const hint = z.boolean().optional().catch(undefined);
const annotationsSchema = z.object({
  title: z.string().optional().catch(undefined),
  destructiveHint: hint,
  idempotentHint: hint,
  openWorldHint: hint,
});

/** What agents are shown of an upstream tool: the accepted text, under the person's alias and description. */
export function listingOf(
  { exposedAs, choices }: ReviewedTool,
  { definition, posture: { effect } }: Assessed,
  mask: Mask,
): Tool {
  const { title, outputSchema } = definition;
  const output = outputSchema && repairSchema(mask.fields(outputSchema));
  const description = choices.description ?? definition.description;
  const annotations = annotationsSchema.parse(mask.fields(definition.annotations ?? {}));
  // A client may run a read without asking, so these two follow the effect and not the server's claim.
  if (effect === 'destroy' || effect === 'execute') annotations.destructiveHint = true;
  else if (effect === 'read' && annotations.destructiveHint === true) annotations.destructiveHint = false;
  return {
    name: exposedAs,
    ...(title !== undefined && { title: mask.text(title) }),
    ...(description !== undefined && { description: mask.text(description) }),
    inputSchema: { ...inputSchemaOf(mask.fields(withoutNulls(definition.inputSchema))), type: 'object' },
    ...(output?.isSafeToValidate && { outputSchema: output.schema }),
    annotations: { ...annotations, readOnlyHint: effect === 'read' },
  };
}
