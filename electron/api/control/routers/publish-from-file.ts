import type { Decider } from '#shared/approval-views.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Studio } from '../../../gate/studio.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';

interface Publishing {
  key: string;
  definition: ToolDefinition;
  by: Decider;
  cancelled: AbortSignal;
}

/** Returns why it was not published, or null. The approval to publish named the secrets, and so allows them. */
export async function publishFromFile(
  { catalog, studio }: { catalog: Catalog; studio: Studio },
  { key, definition, by, cancelled }: Publishing,
): Promise<string | null> {
  try {
    const allowedSecrets = secretNamesOf(definition);
    const { cases } = await studio.publish(key, { definition, allowedSecrets, cancelled }, by);
    const failures = cases.flatMap(({ name, failure }) => (failure === null ? [] : [`${name}: ${failure}`]));
    if (failures.length > 0) return `it failed its Local Pass. ${failures.join(' ')}`;
    if (catalog.get(key).draft === definition) catalog.allowSecrets(key, allowedSecrets, by);
    return null;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
