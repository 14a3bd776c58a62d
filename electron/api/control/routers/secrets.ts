import { z } from 'zod';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { SecretView } from '#shared/tool-views.ts';
import { nameOf } from '../../../tools/local/catalog-entry.ts';
import { referencesIn } from '../../../tools/servers/launch-values.ts';
import { anyCaller, requireYes, router, type Services } from '../trpc.ts';

const named = z.object({ name: z.string() });

/** Values go in and never come out. */
export const secretsRouter = router({
  list: anyCaller.query(({ ctx }): SecretView[] => {
    const { catalog, vault } = ctx;
    const stored = vault.stored();
    const uses = catalog.all().map((entry) => ({
      tool: nameOf(entry),
      names: [...secretNamesOf(entry.draft), ...secretNamesOf(entry.published?.definition ?? entry.draft)],
    }));
    return [...new Set([...stored.keys(), ...uses.flatMap(({ names }) => names)])].toSorted().map((name) => {
      const source = stored.has(name) ? 'vault' : 'environment';
      return {
        name,
        source: vault.has(name) ? source : null,
        updatedAt: stored.get(name) ?? null,
        usedBy: uses.filter(({ names }) => names.includes(name)).map(({ tool }) => tool),
        usedByServers: serversUsing(ctx, name),
        usedByTelemetry: isInTelemetryHeader(ctx, name),
      };
    });
  }),

  set: anyCaller
    .input(named.extend({ value: z.string() }))
    .mutation(async ({ ctx, input: { name, value } }) => {
      // A value may be an address that points its users elsewhere, or the very text that a prompt should show.
      const users = usersOf(ctx, name);
      const details = [
        'Its value is then masked everywhere, in approval prompts and the audit log too.',
        ...(users.length > 0 ? [`It is used by ${users.join(', ')}.`] : []),
      ];
      await requireYes(ctx, { title: `Set the secret ${name}`, details, tools: [] });
      ctx.vault.set(name, value, ctx.caller);
    }),

  remove: anyCaller.input(named).mutation(async ({ ctx, input: { name } }) => {
    const details = ['The export of telemetry needs it, and stops without it.'];
    if (isInTelemetryHeader(ctx, name))
      await requireYes(ctx, { title: `Remove the secret ${name}`, details, tools: [] });
    ctx.vault.remove(name, ctx.caller);
  }),
});

function isInTelemetryHeader({ settings }: Services, name: string): boolean {
  return settings.values.telemetry.headers.some(({ value }) => value.endsWith(`\${${name}}`));
}

function serversUsing({ servers }: Services, name: string): string[] {
  return servers
    .all()
    .filter(({ config }) => referencesIn(config.launch).includes(name))
    .map((server) => server.name);
}

function usersOf(services: Services, name: string): string[] {
  const tools = services.catalog
    .all()
    .filter(({ published }) => published && secretNamesOf(published.definition).includes(name));
  return [
    ...tools.map(nameOf),
    ...serversUsing(services, name).map((server) => `the server ${server}`),
    ...(isInTelemetryHeader(services, name) ? ['the export of telemetry'] : []),
  ];
}
