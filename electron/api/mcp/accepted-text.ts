import type { Prompt, ResourceTemplateType } from '@modelcontextprotocol/server';
import { isRecord } from '#shared/is-record.ts';
import { exposedNameOf } from '#shared/upstream/exposed-name.ts';
import type { ServerFeature } from '../../tools/servers/offer.ts';
import { promptSchema, templateSchema } from '../../tools/servers/seen.ts';

// What agents are shown of servers' parts. It comes from the ledger, so no server is waited for.

interface OfferedPrompt {
  feature: ServerFeature;
  /** Under the server's own name for it. */
  prompt: Prompt;
}

/** By the name that agents use. Where two servers without a prefix share a name, the second gets its prefix. */
export function promptsOf(parts: ServerFeature[]): Map<string, OfferedPrompt> {
  const prompts = new Map<string, OfferedPrompt>();
  // Those with a prefix come first, so that a server without one cannot take their names.
  for (const feature of parts.toSorted((a, b) => Number(b.prefix) - Number(a.prefix))) {
    for (const prompt of valuesOf(feature.definition.prompts).flatMap(
      (each) => promptSchema.safeParse(each).data ?? [],
    )) {
      const names = [feature.prefix, true].map((prefix) =>
        exposedNameOf(feature.source, prompt.name, prefix),
      );
      const name = names.find((candidate) => !prompts.has(candidate));
      if (name !== undefined) prompts.set(name, { feature, prompt });
    }
  }
  return prompts;
}

export function listPrompts(parts: ServerFeature[]): Prompt[] {
  return Array.from(promptsOf(parts), ([name, { prompt }]) => ({ ...prompt, name }));
}

export function templatesOf({ definition }: ServerFeature): ResourceTemplateType[] {
  return valuesOf(definition.resourceTemplates).flatMap((each) => templateSchema.safeParse(each).data ?? []);
}

export function instructionsOf(parts: ServerFeature[]): string {
  return parts
    .map(({ source, prefix, definition }) => {
      const names = prefix ? `, whose tools and prompts are named ${source}_NAME here` : '';
      return `Instructions of the server "${source}"${names}:\n\n${String(definition.instructions)}`;
    })
    .join('\n\n');
}

function valuesOf(keyed: unknown): unknown[] {
  return isRecord(keyed) ? Object.values(keyed) : [];
}
