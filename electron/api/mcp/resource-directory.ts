import { isSpecType, type Resource } from '@modelcontextprotocol/server';
import { rounded } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import type { Answer } from '../../gate/call.ts';
import type { ServerFeature } from '../../tools/servers/offer.ts';
import { templatesOf } from './accepted-text.ts';
import type { Caller } from './caller.ts';
import type { ClientChannel } from './client-channel.ts';

/** How long a list waits for its slowest server. */
const PATIENCE_MS = 2000;
const LISTING_MS = 120_000;
const MOST_LINKS = 5000;

interface Listing {
  resources: Map<string, Resource>;
  callId: string;
}

/** The resources that one agent was shown, and whose they are. A URI goes to one server, never from one to the next. */
export class ResourceDirectory {
  readonly #caller: Caller;
  readonly #onLateList: () => void;
  readonly #closed = new AbortController();
  readonly #listings = new Map<string, Listing>();
  readonly #underWay = new Map<string, Promise<boolean>>();
  /** The source of each URI that a result named. */
  readonly #links = new Map<string, string>();

  constructor(caller: Caller, onLateList: () => void) {
    this.#caller = caller;
    this.#onLateList = onLateList;
  }

  /** A server that is slow or fails stands with what it listed last. */
  async list(): Promise<Resource[]> {
    await this.#refresh();
    const principal = this.#caller.principal();
    const byUri = new Map<string, Resource>();
    for (const tool of this.#caller.features(':resources')) {
      const listing = this.#listings.get(tool.source);
      if (!principal || !listing?.resources.size) continue;
      // An older listing leaves anew: the agent's exposure may have been cleared since.
      const delivery = { principal, tool, callId: listing.callId };
      const resources = this.#caller.filter(delivery, [...listing.resources.values()]);
      for (const resource of resources) if (!byUri.has(resource.uri)) byUri.set(resource.uri, resource);
    }
    return [...byUri.values()];
  }

  noteLinks({ toolId, result, featureResult }: Answer): void {
    const messages: unknown[] = Array.isArray(featureResult?.messages) ? featureResult.messages : [];
    for (const block of [...result.content, ...messages.filter(isRecord).map(({ content }) => content)]) {
      if (!isRecord(block) || toolId === null) continue;
      const { uri } = isRecord(block.resource) ? block.resource : block;
      if (typeof uri !== 'string') continue;
      this.#links.delete(uri);
      this.#links.set(uri, toolId.slice(0, toolId.indexOf('/')));
      const [oldest = ''] = this.#links.keys();
      if (this.#links.size > MOST_LINKS) this.#links.delete(oldest);
    }
  }

  /** Puts a request about one URI to its server. */
  async request(
    method: 'resources/read' | 'resources/subscribe',
    uri: string,
    channel: ClientChannel,
  ): Promise<{ feature: ServerFeature | undefined; answer: Answer }> {
    const feature = await this.#ownerOf(uri);
    const outbound = isWebAddress(uri) && !(feature && this.#offererOf(uri, [feature]));
    return { feature, answer: await this.#caller.request(feature, { method, outbound }, { uri }, channel) };
  }

  close(): void {
    this.#closed.abort();
  }

  async #ownerOf(uri: string): Promise<ServerFeature | undefined> {
    const parts = [...this.#caller.features(':resources'), ...this.#caller.changedFeatures(':resources')];
    if (parts.length <= 1) return parts[0];
    // A link comes in a result, and must not draw reads away from a template that a person accepted.
    const known =
      this.#listerOf(uri, parts) ??
      closestByTemplate(uri, parts, 1) ??
      this.#offererOf(uri, parts) ??
      closestByTemplate(uri, parts, 0);
    if (known) return known;
    await this.#refresh();
    return this.#offererOf(uri, parts);
  }

  #offererOf(uri: string, parts: ServerFeature[]): ServerFeature | undefined {
    return this.#listerOf(uri, parts) ?? parts.find(({ source }) => this.#links.get(uri) === source);
  }

  #listerOf(uri: string, parts: ServerFeature[]): ServerFeature | undefined {
    return parts.find(({ source }) => this.#listings.get(source)?.resources.has(uri));
  }

  async #refresh(): Promise<void> {
    let isLate = false;
    const { promise: patience, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, PATIENCE_MS);
    const fetches = this.#caller.features(':resources').map(async (feature) => {
      const fetching = this.#underWay.get(feature.source) ?? this.#fetch(feature);
      this.#underWay.set(feature.source, fetching);
      if ((await fetching) && isLate) this.#onLateList();
    });
    await Promise.race([Promise.all(fetches), patience]);
    clearTimeout(timer);
    isLate = true;
  }

  /** True if the server lists other URIs than before. */
  async #fetch(feature: ServerFeature): Promise<boolean> {
    const cancelled = AbortSignal.any([this.#closed.signal, AbortSignal.timeout(LISTING_MS)]);
    const { featureResult, callId } = await this.#caller.request(
      feature,
      { method: 'resources/list' },
      {},
      { cancelled },
    );
    this.#underWay.delete(feature.source);
    if (!Array.isArray(featureResult?.resources)) return false;
    const listed = featureResult.resources.filter((resource): resource is Resource =>
      isSpecType.Resource(rounded(resource)),
    );
    const resources = new Map(listed.map((resource) => [resource.uri, resource]));
    const before = this.#listings.get(feature.source)?.resources ?? new Map();
    this.#listings.set(feature.source, { resources, callId });
    return before.size !== resources.size || listed.some(({ uri }) => !before.has(uri));
  }
}

/** A parser skips leading controls, and tabs and line breaks anywhere. */
function isWebAddress(uri: string): boolean {
  return /^(?:https?|ftp|wss?):/i.test(uri.replaceAll(/[\s\p{Cc}]/gu, ''));
}

/** By the longest fixed start of a template, so that one which matches anything takes only what is left. */
function closestByTemplate(
  uri: string,
  parts: ServerFeature[],
  shortestStart: number,
): ServerFeature | undefined {
  const starts = parts.flatMap((feature) =>
    templatesOf(feature).map(({ uriTemplate }) => ({ feature, start: uriTemplate.split('{')[0] ?? '' })),
  );
  return starts
    .filter(({ start }) => start.length >= shortestStart && uri.startsWith(start))
    .toSorted((a, b) => b.start.length - a.start.length)[0]?.feature;
}
