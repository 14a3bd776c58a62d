import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Decider } from '#shared/approval-views.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import type { ToolChoices } from '#shared/upstream/server-views.ts';
import { UserError } from '../../base/user-error.ts';
import { maskedConfig, requireWholePath } from './launch-values.ts';
import type { ReviewedItem, ReviewedTool } from './review.ts';
import type { ServerRecord } from './server-store.ts';
import type { Servers } from './servers.ts';
import type { ServerParts, UpstreamServer } from './upstream-server.ts';

export interface AcceptRequest {
  /** Each with the fingerprint that the person saw. */
  items: { name: string; fingerprint: string }[];
  acceptWarnings: boolean;
  approval?: ToolChoices['approval'] | undefined;
  trustContent?: boolean | undefined;
}

interface FromFile {
  name: string;
  /** Undefined leaves what is accepted as it is. */
  pin: string | undefined;
  rejected: boolean;
  choices: ToolChoices;
}

type PolicyParts = Pick<ServerParts, 'store' | 'ledger' | 'audit' | 'mask' | 'grants'>;

/** What a person decides about servers. Each decision is stored together with its audit row. */
export class ServerPolicy {
  readonly #servers: Servers;
  readonly #parts: PolicyParts;

  constructor(servers: Servers, parts: PolicyParts) {
    this.#servers = servers;
    this.#parts = parts;
  }

  /** A server that never connected may be replaced, so that a typo costs one more try and no clean-up. */
  requireFreeName(name: string): void {
    const existing = this.#servers.find(name);
    if (existing?.hasConnected === true)
      throw new UserError(`A server named ${existing.name} exists. Pick another name, or remove that one.`);
  }

  async add(given: ServerConfig, enabled: boolean, by: Decider): Promise<UpstreamServer> {
    return this.addPinned(this.#parts.grants.pin(given), enabled, by);
  }

  /** `config` must have its grants pinned. */
  async addPinned(config: ServerConfig, enabled: boolean, by: Decider): Promise<UpstreamServer> {
    requireUsable(config);
    this.requireFreeName(config.name);
    const replaced = this.#servers.find(config.name);
    const record: ServerRecord = {
      config,
      enabled,
      choices: [],
      rejected: [],
      oauthScopes: null,
      salt: randomUUID(),
      unmasked: [],
    };
    const summary = `Added the server ${config.name}: ${describeLaunch(maskedConfig(config).launch)}`;
    const change = { before: replaced ? maskedConfig(replaced.config) : null, after: maskedConfig(config) };
    this.#parts.audit.changePolicy({ action: 'server.add', summary, by, ...change }, () => {
      for (const name of [config.name, replaced?.name ?? config.name]) this.#erase(name);
      this.#parts.store.storeRecord(record);
    });
    const dismissed = replaced && this.#servers.dismiss(replaced);
    const server = this.#servers.admit(record);
    await dismissed;
    return server;
  }

  async remove(server: UpstreamServer, by: Decider): Promise<void> {
    const entry = {
      action: 'server.remove',
      summary: `Removed the server ${server.name}`,
      by,
      before: maskedConfig(server.config),
      after: null,
    };
    this.#parts.audit.changePolicy(entry, () => this.#erase(server.name));
    await this.#servers.dismiss(server);
    server.sandbox.removePackages();
  }

  /** `config` must have its grants pinned. */
  async update(server: UpstreamServer, config: ServerConfig, by: Decider): Promise<void> {
    requireUsable(config);
    const before = server.config;
    if (config.name !== before.name)
      throw new UserError("A server keeps its name, which agents' patterns and the audit log refer to.");
    const moved =
      'url' in before.launch && (!('url' in config.launch) || config.launch.url !== before.launch.url);
    const entry = {
      action: 'server.update',
      summary: `Changed the settings of ${server.name}`,
      by,
      before: maskedConfig(before),
      after: this.#parts.mask.fields(maskedConfig(config)),
    };
    // A pin was approved together with a launch.
    const pins = isDeepStrictEqual(before.launch, config.launch) ? server.record.pins : [];
    this.#change(server, entry, { config, pins, ...(moved && { oauthScopes: null }) }, () => {
      // A token was issued for the old address.
      if (moved) this.#parts.store.credentials(server.name).write(undefined);
    });
    const connectsBy = ({ launch, roots, sandbox, perAgent, allowSampling }: ServerConfig) => [
      sandbox,
      launch,
      roots,
      perAgent,
      allowSampling,
    ];
    if (!isDeepStrictEqual(connectsBy(before), connectsBy(config))) await server.disconnect();
  }

  async setEnabled(server: UpstreamServer, enabled: boolean, by: Decider): Promise<void> {
    if (enabled === server.record.enabled) return;
    this.#change(
      server,
      {
        action: enabled ? 'server.start' : 'server.stop',
        summary: `Switched the server ${server.name} ${enabled ? 'on' : 'off'}`,
        by,
        before: { enabled: !enabled },
        after: { enabled },
      },
      { enabled },
    );
    if (!enabled) await server.disconnect();
  }

  /** Splits a request into what can be accepted now and why the rest cannot. */
  judge(
    server: UpstreamServer,
    { items, acceptWarnings }: AcceptRequest,
  ): { acceptable: (ReviewedItem | ReviewedTool)[]; refused: string[] } {
    const { parts, tools } = this.#servers.reviewOf(server);
    const offered = new Map([...parts, ...tools].map((item) => [item.name, item]));
    const judged = items.map(({ name, fingerprint }) => {
      const item = offered.get(name);
      if (!item) return `${name}: ${server.name} offers nothing by that name.`;
      if (item.fingerprint !== fingerprint)
        return `${name}: it changed again since it was shown. Review it once more.`;
      const finding =
        item.findings.find(({ verdict }) => verdict === 'block') ??
        item.findings.find(({ verdict }) => verdict === 'warn' && !acceptWarnings);
      return finding ? `${name}: ${finding.text}` : item;
    });
    return {
      acceptable: judged.filter((each) => typeof each !== 'string'),
      refused: judged.filter((each) => typeof each === 'string'),
    };
  }

  /** Returns why some were not accepted. */
  accept(server: UpstreamServer, request: AcceptRequest, by: Decider | 'host'): string[] {
    const { acceptable, refused } = this.judge(server, request);
    if (acceptable.length === 0) return refused;
    const { launch } = server.review();
    const names = new Set(acceptable.map(({ name }) => name));
    const { approval, trustContent = server.config.trustContent } = request;
    const choices = new Map(server.record.choices);
    for (const item of acceptable)
      if ('choices' in item && approval !== undefined) choices.set(item.name, { ...item.choices, approval });
    const before = {
      fingerprints: Object.fromEntries(
        acceptable.map(({ name, accepted }) => [name, accepted?.fingerprint ?? null]),
      ),
      trustContent: server.config.trustContent,
    };
    const after = {
      fingerprints: Object.fromEntries(acceptable.map(({ name, fingerprint }) => [name, fingerprint])),
      approval,
      trustContent,
    };
    const { mask } = this.#parts;
    const unmasked = new Map(server.record.unmasked.filter(([name]) => !names.has(name)));
    for (const { name, definition } of acceptable)
      if (mask.namesIn(JSON.stringify(definition)).length > 0) unmasked.set(name, definition);
    const change = {
      choices: [...choices],
      unmasked: [...unmasked],
      pins: server.record.pins?.filter(([name]) => !names.has(name)),
      rejected: server.record.rejected.filter((name) => !names.has(name)),
      onceAccepted: server.record.onceAccepted?.filter(([name]) => !names.has(name)),
      config: { ...server.config, trustContent },
    };
    this.#change(
      server,
      { action: 'server.accept', summary: `Accepted ${listed(names)} of ${server.name}`, by, before, after },
      change,
      () => {
        for (const item of acceptable) {
          const acceptance = {
            launch,
            definition: unmasked.has(item.name) ? mask.fields(item.definition) : item.definition,
            inferred: 'live' in item ? item.live.inferred : undefined,
            at: item.accepted?.at ?? Date.now(),
          };
          this.#parts.ledger.accept(`${server.name}/${item.name}`, {
            fingerprint: item.fingerprint,
            definition: acceptance,
          });
        }
      },
    );
    return refused;
  }

  reject(server: UpstreamServer, names: string[], by: Decider): void {
    const { parts, tools } = server.review();
    const unknown = names.find((name) => ![...parts, ...tools].some((item) => item.name === name));
    if (unknown !== undefined) throw new UserError(`${server.name} offers nothing named ${unknown}.`);
    const rejected = [...new Set([...server.record.rejected, ...names])];
    const onceAccepted = new Map(server.record.onceAccepted);
    for (const { name, accepted } of [...parts, ...tools])
      if (accepted && names.includes(name)) onceAccepted.set(name, accepted);
    const summary = `Rejected ${listed(new Set(names))} of ${server.name}`;
    const before = { rejected: server.record.rejected };
    this.#change(
      server,
      { action: 'server.reject', summary, by, before, after: { rejected } },
      {
        rejected,
        onceAccepted: [...onceAccepted],
        pins: server.record.pins?.filter(([name]) => !names.includes(name)),
      },
      () => {
        for (const name of names) this.#parts.ledger.forget(`${server.name}/${name}`);
      },
    );
  }

  choose(server: UpstreamServer, tool: ReviewedTool, choices: ToolChoices, by: Decider): void {
    const holder = choices.alias === null ? undefined : this.#servers.holderOf(choices.alias);
    if (holder && (holder.source !== server.name || holder.tool?.name !== tool.name))
      throw new UserError(`The name ${choices.alias} is taken. Pick another alias.`);
    const entry = {
      action: 'server.choose',
      summary: `Changed how ${server.name}/${tool.name} is offered`,
      tool: tool.exposedAs,
      by,
      before: tool.choices,
      after: choices,
    };
    // The approval was given to the replacement, and not to the suspect text that it stood in for.
    const restoresSuspectText =
      choices.description === null &&
      tool.findings.some(({ verdict, at }) => verdict === 'note' && at?.field === 'description');
    this.#change(
      server,
      entry,
      { choices: [...new Map(server.record.choices).set(tool.name, choices)] },
      () => {
        if (restoresSuspectText) this.#parts.ledger.forget(`${server.name}/${tool.name}`);
      },
    );
  }

  /** Takes a set-up file's word on definitions that the server may not have listed yet. A pin replaces what was accepted. */
  adopt(server: UpstreamServer, decided: FromFile[], by: Decider): void {
    const { record } = server;
    const [pins, choices, rejected] = [
      new Map(record.pins),
      new Map(record.choices),
      new Set(record.rejected),
    ];
    const stateOf = (name: string) => ({
      pin: pins.get(name),
      rejected: rejected.has(name),
      ...choices.get(name),
    });
    const snapshot = () =>
      this.#parts.mask.fields(Object.fromEntries(decided.map(({ name }) => [name, stateOf(name)])));
    const before = snapshot();
    for (const { name, pin, rejected: isRejected, choices: chosen } of decided) {
      choices.set(name, chosen);
      if (pin !== undefined) pins.set(name, pin);
      if (isRejected) pins.delete(name);
      rejected[isRejected ? 'add' : 'delete'](name);
    }
    const summary = `Took the pins and choices for ${listed(new Set(decided.map(({ name }) => name)))} of ${server.name} from a file`;
    this.#change(
      server,
      { action: 'server.pin', summary, by, before, after: snapshot() },
      { pins: [...pins], choices: [...choices], rejected: [...rejected] },
      () => {
        for (const { name, pin } of decided)
          if (pin !== undefined || rejected.has(name)) this.#parts.ledger.forget(`${server.name}/${name}`);
      },
    );
  }

  #change(
    server: UpstreamServer,
    entry: Parameters<PolicyParts['audit']['changePolicy']>[0],
    change: Partial<ServerRecord>,
    alsoStore?: () => void,
  ): void {
    if (this.#servers.find(server.name) !== server)
      throw new UserError(`The server ${server.name} was removed meanwhile.`);
    this.#parts.audit.changePolicy(entry, () => {
      this.#parts.store.storeRecord({ ...server.record, ...change });
      alsoStore?.();
    });
    server.reload();
  }

  #erase(name: string): void {
    const { store, ledger } = this.#parts;
    store.remove(name);
    ledger.clearMismatch(`server:${name}`);
    for (const item of ledger.namesUnder(name)) ledger.forget(`${name}/${item}`);
  }
}

export function requireUsable({ launch, roots }: ServerConfig): void {
  for (const root of roots) requireWholePath('roots: one', root);
  if (launch.transport === 'stdio' || launch.url.includes('${')) return;
  if (!/^https?:$/.test(URL.parse(launch.url)?.protocol ?? ''))
    throw new UserError('url: give an address that starts with https:// or http://');
}

function listed(names: Set<string>): string {
  return names.size <= 5 ? [...names].join(', ') : `${names.size} definitions`;
}
