import { isDeepStrictEqual } from 'node:util';
import { countOf } from '#shared/count.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema } from '#shared/upstream/server-views.ts';
import { requireUsable, type ServerPolicy } from '../../../tools/servers/server-policy.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import { launchQuestion } from '../views/server-questions.ts';
import { itemsOf, type Pins } from './pins.ts';
import type { ServerEntry } from './schema.ts';
import { withoutSecrets, withReferences } from './secret-references.ts';
import { differences, hasName, sortedRecord, withoutDefaults, type Change, type Section } from './section.ts';
import { configOf, entryOf, type EntryParts } from './server-entry.ts';

type Definitions = ServerEntry['definitions'];

const NO_CHOICES = toolChoicesSchema.parse({});
const UNDECIDED = { rejected: false, ...NO_CHOICES };

interface ServersParts extends EntryParts {
  servers: Servers;
  serverPolicy: ServerPolicy;
  pins: Pins;
}

export function serversSection(parts: ServersParts): Section {
  const { servers, serverPolicy, pins, grants, mask } = parts;

  /** What a person has decided about each definition. One that is listed and not reviewed has no pin. */
  function definitionsOf(server: UpstreamServer): Definitions {
    const { rejected, choices } = server.record;
    const [pinned, chosen] = [pins.inForce(server), new Map(choices)];
    const names = [
      ...itemsOf(server).map(({ name }) => name),
      ...pinned.keys(),
      ...rejected,
      ...chosen.keys(),
    ];
    return sortedRecord(
      names.map((name) => [
        name,
        { pin: pinned.get(name), rejected: rejected.includes(name), ...(chosen.get(name) ?? NO_CHOICES) },
      ]),
    );
  }

  function fieldsOf(definitions: Definitions) {
    return sortedRecord(
      Object.entries(definitions).map(([name, { labels, ...definition }]) => [
        name,
        withoutSecrets(
          withoutDefaults({ ...definition, labels: labels?.toSorted() ?? null }, UNDECIDED),
          mask,
        ),
      ]),
    );
  }

  function settingsChange(config: ServerConfig, enabled: boolean, server: UpstreamServer | undefined) {
    const { details, tools } = launchQuestion('', config, grants.viewOf(config));
    if (!server) return { details: [...details, ...(enabled ? [] : ['It is disabled.'])], tools };
    const changed = differences(
      entryOf(server.config, server.record.enabled, parts),
      entryOf(config, enabled, parts),
    );
    if (isDeepStrictEqual(config.launch, server.config.launch) && (!enabled || server.record.enabled))
      return { details: changed, tools: [] };
    const earlier = withReferences(server.config, mask).values;
    const replaced = [...withReferences(config, mask).values]
      .filter(([name, value]) => earlier.get(name) !== value)
      .map(([name]) => `The secret ${name} gets a new value.`);
    return { details: [...changed, ...replaced, ...details], tools };
  }

  function planServer(name: string, entry: ServerEntry, keep: (what: string) => void): Change | undefined {
    const server = servers.find(name);
    const config = configOf(server?.name ?? name, entry, server?.config, parts);
    requireUsable(config);
    const settings = settingsChange(config, entry.enabled, server);

    const before = server ? definitionsOf(server) : {};
    const isSameLaunch = isDeepStrictEqual(config.launch, server?.config.launch);
    const wanted = Object.entries(entry.definitions).map(([item, given]) => {
      const isOpen = given.pin === undefined && !given.rejected && isSameLaunch;
      const known = Object.hasOwn(before, item) ? before[item] : undefined;
      return [
        item,
        isOpen && known ? { ...given, pin: known.pin, rejected: known.rejected } : given,
      ] as const;
    });
    for (const [item, { pin }] of Object.entries(before))
      if (
        pin !== undefined &&
        isSameLaunch &&
        entry.definitions[item]?.pin === undefined &&
        entry.definitions[item]?.rejected !== true
      )
        keep(`the accepted definition ${name}/${item}`);
    const [was, now] = [new Map(Object.entries(fieldsOf(before))), fieldsOf(Object.fromEntries(wanted))];
    const changed = wanted.filter(([item]) => !isDeepStrictEqual(was.get(item) ?? {}, now[item]));
    if (settings.details.length === 0 && changed.length === 0) return undefined;

    const repinned = wanted.filter(
      ([item, { pin }]) => pin !== undefined && (!isSameLaunch || pin !== was.get(item)?.pin),
    );
    const withoutPin = (fields: object | undefined) => ({ ...fields, pin: undefined });
    return {
      title: `${server ? 'Change' : 'Add'} the server ${config.name}`,
      details: [
        ...settings.details,
        ...(repinned.length > 0
          ? [
              `It pins ${countOf(repinned.length, 'definition')}, each offered with no further review if it matches: ${repinned.map(([item]) => item).join(', ')}.`,
            ]
          : []),
        ...changed.flatMap(([item]) =>
          differences({ [item]: withoutPin(was.get(item)) }, { [item]: withoutPin(now[item]) }),
        ),
      ],
      tools: settings.tools,
      async make({ by }) {
        const target = server ?? (await serverPolicy.addPinned(config, entry.enabled, by));
        if (!entry.enabled) await serverPolicy.setEnabled(target, false, by);
        if (!isDeepStrictEqual(config, target.config)) await serverPolicy.update(target, config, by);
        // Read again, since what was accepted for another launch no longer counts.
        const inForce = pins.inForce(target);
        const decided = wanted
          .filter(
            ([item, { pin }]) =>
              changed.some(([other]) => other === item) || (pin !== undefined && pin !== inForce.get(item)),
          )
          .map(([item, { pin, rejected, ...choices }]) => ({
            name: item,
            pin: pin === inForce.get(item) ? undefined : pin,
            rejected,
            choices,
          }));
        if (decided.length > 0) serverPolicy.adopt(target, decided, by);
        await serverPolicy.setEnabled(target, entry.enabled, by);
      },
    };
  }

  return {
    write: () => ({
      servers: sortedRecord(
        servers.all().map((server) => [
          server.name,
          {
            ...entryOf(server.config, server.record.enabled, parts),
            ...withoutDefaults({ definitions: fieldsOf(definitionsOf(server)) }, { definitions: {} }),
          },
        ]),
      ),
    }),

    plan({ file, at, keep }) {
      for (const [name, entry] of Object.entries(file.servers))
        at(['servers', name], () => planServer(name, entry, keep));
      for (const { name } of servers.all()) if (!hasName(file.servers, name)) keep(`the server ${name}`);
    },
  };
}
