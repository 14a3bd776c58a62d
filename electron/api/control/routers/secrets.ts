import { z } from 'zod';
import { secretNamesOf } from '#shared/secret-names.ts';
import { storeAddressOf } from '#shared/settings/shared-store.ts';
import type { SecretView } from '#shared/tool-views.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Vault } from '../../../state/secrets/vault.ts';
import type { Settings } from '../../../state/settings/settings.ts';
import { nameOf } from '../../../tools/local/catalog-entry.ts';
import type { Catalog } from '../../../tools/local/catalog.ts';
import { referencesIn } from '../../../tools/servers/launch-values.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const named = z.object({ name: z.string() });

interface SecretsRouterInputs {
  vault: Vault;
  catalog: Catalog;
  servers: Servers;
  settings: Settings;
  consents: Consents;
}

/** Values go in and never come out. */
export function secretsRouter({ vault, catalog, servers, settings, consents }: SecretsRouterInputs) {
  function isInTelemetryHeader(name: string): boolean {
    return settings.values.telemetry.headers.some(({ value }) => value.endsWith(`\${${name}}`));
  }

  function isStorePassword(name: string): boolean {
    return storeAddressOf(settings.values.limits)?.secret === name;
  }

  function serversUsing(name: string): string[] {
    return servers
      .all()
      .filter(({ config }) => referencesIn(config.launch).includes(name))
      .map((server) => server.name);
  }

  function usersOf(name: string): string[] {
    const tools = catalog
      .all()
      .filter(({ published }) => published && secretNamesOf(published.definition).includes(name));
    return [
      ...tools.map(nameOf),
      ...serversUsing(name).map((server) => `the server ${server}`),
      ...(isInTelemetryHeader(name) ? ['the export of telemetry'] : []),
      ...(isStorePassword(name) ? ['the shared store'] : []),
    ];
  }

  return router({
    list: anyCaller.query((): SecretView[] => {
      const stored = vault.stored();
      const uses = catalog.all().map((entry) => ({
        tool: nameOf(entry),
        names: [...secretNamesOf(entry.draft), ...secretNamesOf(entry.published?.definition ?? entry.draft)],
      }));
      return [...new Set([...stored.keys(), ...uses.flatMap(({ names }) => names)])]
        .toSorted()
        .map((name) => {
          const source = stored.has(name) ? 'vault' : 'environment';
          return {
            name,
            source: vault.has(name) ? source : null,
            updatedAt: stored.get(name) ?? null,
            usedBy: uses.filter(({ names }) => names.includes(name)).map(({ tool }) => tool),
            usedByServers: serversUsing(name),
            usedByTelemetry: isInTelemetryHeader(name),
            usedBySharedStore: isStorePassword(name),
          };
        });
    }),

    set: anyCaller
      .input(named.extend({ value: z.string() }))
      .mutation(async ({ ctx, input: { name, value } }) => {
        // A value may be an address that points its users elsewhere, or the very text that a prompt should show.
        const users = usersOf(name);
        const details = [
          'Its value is then masked everywhere, in approval prompts and the audit log too.',
          ...(users.length > 0 ? [`It is used by ${users.join(', ')}.`] : []),
        ];
        await requireApproval(consents, ctx, { title: `Set the secret ${name}`, details, tools: [] });
        vault.set(name, value, ctx.caller);
      }),

    remove: anyCaller.input(named).mutation(async ({ ctx, input: { name } }) => {
      const details = [
        ...(isInTelemetryHeader(name) ? ['The export of telemetry needs it, and stops without it.'] : []),
        ...(isStorePassword(name)
          ? ['The shared store needs it. Without it, this host would miss a pause of the team.']
          : []),
      ];
      if (details.length > 0)
        await requireApproval(consents, ctx, { title: `Remove the secret ${name}`, details, tools: [] });
      vault.remove(name, ctx.caller);
    }),
  });
}
