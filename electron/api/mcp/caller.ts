import type { Tool } from '@modelcontextprotocol/server';
import type { FeatureName } from '#shared/upstream/server-views.ts';
import type { Json } from '../../base/json.ts';
import { sha256 } from '../../base/tokens.ts';
import type { Answer, Call, FeatureRequest, ToolSource } from '../../gate/call.ts';
import type { Gate } from '../../gate/gate.ts';
import type { OutputFilter, Delivery } from '../../gate/output/filter.ts';
import { availableFeatures, listTools } from '../../gate/tool-list.ts';
import { obstacleTo } from '../../policy/reach.ts';
import type { AccessTokens } from '../../state/agents/access-tokens.ts';
import type { Principal, Agents } from '../../state/agents/agents.ts';
import type { Credential } from '../../state/agents/identities.ts';
import type { UserRules } from '../../state/settings/user-rules.ts';
import type { ServerFeature } from '../../tools/servers/offer.ts';
import type { ClientChannel } from './client-channel.ts';

type CallOrigin = ClientChannel & Pick<Call, 'credential' | 'evict'>;

export interface CallerInputs {
  gate: Gate;
  filter: OutputFilter;
  tools: ToolSource;
  userRules: UserRules;
  agents: Agents;
  accessTokens: AccessTokens;
}

/** One agent: its credential, what it is shown, and its running calls. */
export class Caller {
  readonly #inputs: CallerInputs;
  readonly #credential: Credential & { token: string };
  readonly #first: Principal;
  readonly #running = new Set<AbortController>();

  constructor(inputs: CallerInputs, principal: Principal, token: string) {
    this.#inputs = inputs;
    this.#first = principal;
    this.#credential = { token };
  }

  /** Takes another access token of the same subject and scopes, if it lasts longer. Calls that wait go on under it. */
  renew(token: string): boolean {
    if (token === this.#credential.token) return false;
    const endOf = (candidate: string) => this.#inputs.accessTokens.find(sha256(candidate))?.expiresAt ?? 0;
    if (endOf(token) <= endOf(this.#credential.token)) return false;
    this.#credential.token = token;
    return true;
  }

  /** True once no credential can bring it back. A subject can return with a fresh token. */
  hasExpired(): boolean {
    if (this.principal()) return false;
    if (this.#first.subject === undefined) return true;
    const profile = this.#inputs.agents.principals().find(({ id }) => id === this.#first.id)?.profile;
    return !profile || Date.now() >= (profile.expiresAt ?? Infinity);
  }

  /** As it is now; undefined once its credential is no longer good. */
  principal(): Principal | undefined {
    const principal = this.#inputs.agents.identify(this.#credential.token);
    // Its subject may have been given to another agent.
    return principal?.id === this.#first.id ? principal : undefined;
  }

  tools(): Tool[] {
    const principal = this.principal();
    return principal ? listTools(this.#inputs.tools.offer(), principal.profile, this.#inputs.userRules) : [];
  }

  outputSchemaOf(name: string): Tool['outputSchema'] {
    return this.#inputs.tools.offer().get(name)?.listing.outputSchema;
  }

  /** For what a server said earlier, and the agent is shown again. */
  filter<Said extends object>(delivery: Delivery, said: Said): Said {
    return this.#inputs.filter.filter(delivery, said, (masked) => masked);
  }

  features(name: FeatureName): ServerFeature[] {
    const principal = this.principal();
    return principal ? availableFeatures(this.#inputs.tools.features(), name, principal.profile) : [];
  }

  /** Those that it had access to until they changed, which answer "withheld" and not "unknown". */
  changedFeatures(name: FeatureName): ServerFeature[] {
    const profile = this.principal()?.profile;
    return this.#inputs.tools
      .features()
      .filter(
        (feature) => feature.name === name && profile && obstacleTo(feature, profile)?.changed === true,
      );
  }

  /** A request that no part answers goes through the gate too, to be metered and recorded. */
  request(
    to: ServerFeature | undefined,
    feature: FeatureRequest,
    params: Json,
    channel: ClientChannel,
  ): Promise<Answer> {
    const args = { method: feature.method, ...params };
    const name = to?.id ?? feature.method;
    return this.track(channel, (origin) => this.#inputs.gate.call({ ...origin, name, args, feature }));
  }

  stopCalls(): void {
    for (const stop of this.#running) stop.abort();
  }

  /** Adds the agent's credential to a call, and keeps the call where `stopCalls` can cancel it. */
  track(channel: ClientChannel, call: (origin: CallOrigin) => Promise<Answer>): Promise<Answer> {
    const stop = new AbortController();
    this.#running.add(stop);
    const cancelled = AbortSignal.any([channel.cancelled, stop.signal]);
    return call({ ...channel, credential: this.#credential, cancelled, evict: () => stop.abort() }).finally(
      () => this.#running.delete(stop),
    );
  }
}
