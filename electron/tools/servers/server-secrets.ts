import { labelOf } from '#shared/upstream/launch-secrets.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { Mask } from '../../scanning/masking/mask.ts';
import { maskedConfig, namedSecretsOf } from './launch-values.ts';
import type { Seen } from './seen.ts';
import type { ServerStore } from './server-store.ts';

/**
 * What the mask must know of one server. Its definitions are shown before it is launched, so a secret that they
 * repeat is stored, even one that is otherwise only filled in at launch.
 */
export class ServerSecrets {
  readonly #server: string;
  readonly #mask: Mask;
  readonly #store: ServerStore;
  /** The latest value under each name that a launch or a sign-in used. */
  readonly #used = new Map<string, string>();
  #repeated: Map<string, string>;
  #plainWords = new Set<string>();

  constructor(config: ServerConfig, mask: Mask, store: ServerStore) {
    this.#server = config.name;
    this.#mask = mask;
    this.#store = store;
    this.#repeated = new Map(store.repeatedSecrets(config.name));
    this.follow(config);
  }

  learn(name: string, value: string): void {
    this.#used.set(name, value);
    this.#teach(name, value);
  }

  /** For new settings. What they call plain is masked no longer, whatever filled it in. */
  follow(config: ServerConfig, before?: ServerConfig): void {
    this.#plainWords = new Set(JSON.stringify(maskedConfig(config)).split(/\W+/));
    const secrets = namedSecretsOf(config);
    const { launch, notSecret } = config;
    const plain = (launch.transport === 'stdio' ? launch.env : launch.headers).filter(
      ({ secret }) => !secret,
    );
    const stems = [...plain.map(({ name }) => labelOf(name)), ...notSecret].map(
      (label) => `${this.#server}.${label}.`,
    );
    const dropped = new Set(before ? namedSecretsOf(before).map(({ name }) => name) : []);
    for (const name of this.#mask.names()) {
      if (secrets.some((secret) => secret.name === name)) continue;
      if (!dropped.has(name) && !stems.some((stem) => `${name}.`.startsWith(stem))) continue;
      this.#mask.forget(name);
      this.#used.delete(name);
      if (this.#repeated.delete(name)) this.#storeRepeated();
    }
    for (const [name, value] of this.#repeated) this.#mask.learn(name, value);
    for (const { name, value } of secrets) this.#teach(name, value);
  }

  keepThoseIn(seen: Seen): void {
    // A mask has one name for each value, and a value may have several.
    const text = JSON.stringify(seen);
    const found = [...this.#used].filter(([name, value]) => {
      const probe = new Mask();
      probe.learn(name, value);
      return probe.namesIn(text).length > 0;
    });
    if (found.length === 0) return;
    this.#repeated = new Map([...this.#repeated, ...found]);
    this.#storeRepeated();
  }

  /** A password that is also the user's name, as `postgres` often is, mostly means that name in what the server says. */
  #teach(name: string, value: string): void {
    this.#mask.learn(name, value, this.#plainWords.has(value) ? undefined : this.#server);
  }

  #storeRepeated(): void {
    this.#store.storeRepeatedSecrets(this.#server, [...this.#repeated]);
  }
}
