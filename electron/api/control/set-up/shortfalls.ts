import { secretNameProblem } from '#shared/secret-names.ts';
import type { Launch } from '#shared/upstream/server-config.ts';
import { loginEnvironment } from '../../../runtime/connections/stdio/login-environment.ts';
import type { Vault } from '../../../state/secrets/vault.ts';
import { withheldOf } from '../../../tools/servers/offer.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import type { Pins } from './pins.ts';
import type { ServerEntry } from './schema.ts';

export interface Withheld {
  server: string;
  /** Null for the whole server. */
  definition: string | null;
  reason: string;
}

export interface MissingSecret {
  name: string;
  usedBy: string[];
  command: string;
}

/** Where a server's last listing is not what the file says. A definition that the file lists with no pin is left open. */
export function mismatchesOf(
  server: UpstreamServer,
  definitions: ServerEntry['definitions'],
  { servers, pins }: { servers: Servers; pins: Pins },
): Withheld[] {
  if (!server.record.enabled || !server.hasConnected) return [];
  const { parts, tools } = servers.reviewOf(server);
  const [listed, inFile] = [[...parts, ...tools], new Map(Object.entries(definitions))];
  const waiting = new Map(server.record.pins);
  const other = listed.find(
    ({ name, definition }) => waiting.has(name) && waiting.get(name) !== pins.of(definition),
  );
  const reasons = listed.flatMap((item): [string, string][] => {
    const [withheld, entry] = [withheldOf(item, server), inFile.get(item.name)];
    if (!withheld || withheld.isScanning === true || item.state === 'REVOKED') return [];
    if (!entry) return [[item.name, withheld.changed ? withheld.reason : 'The file has no pin for it.']];
    if (entry.pin === undefined) return [];
    if (entry.pin !== pins.of(item.definition))
      return [[item.name, "Its definition differs from the file's pin."]];
    if (other && waiting.has(item.name))
      return [[item.name, `It waits until you accept or reject ${other.name}.`]];
    return [[item.name, item.findings.find(({ verdict }) => verdict === 'block')?.text ?? withheld.reason]];
  });
  for (const [name, { pin }] of inFile)
    if (pin !== undefined && !listed.some((item) => item.name === name))
      reasons.push([name, 'The file pins it, and the server does not list it.']);
  return reasons.map(([definition, reason]) => ({ server: server.name, definition, reason }));
}

export function outageOf(server: UpstreamServer): Withheld[] {
  const { state, detail } = server.status();
  if (!server.record.enabled || (state !== 'failed' && state !== 'needs-sign-in')) return [];
  return [{ server: server.name, definition: null, reason: detail }];
}

/** The references that neither the vault nor the environment fills in. */
export async function missingSecretsIn(
  launches: { name: string; launch: Launch }[],
  vault: Vault,
): Promise<MissingSecret[]> {
  const unset = launches.flatMap(({ name: server, launch }) =>
    [...new Set(Array.from(JSON.stringify(launch).matchAll(/\$\{(\w+)\}/g), ([, name = '']) => name))]
      .filter((name) => secretNameProblem(name) === undefined && !vault.has(name))
      .map((name) => ({ name, server })),
  );
  const environment = unset.length > 0 ? await loginEnvironment() : {};
  return [...Map.groupBy(unset, ({ name }) => name)]
    .filter(([name]) => !environment[name])
    .map(([name, uses]) => ({
      name,
      usedBy: uses.map(({ server }) => server),
      command: `gatehouse secret set ${name}`,
    }));
}
