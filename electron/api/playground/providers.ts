import type { ProviderInput, ProviderView } from '#shared/playground-providers.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { makeShortId } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { SealedRecords } from '../../storage/sealed-records.ts';

const PREFIX = 'model-provider/';
/** What people type for a local server that wants no key. Masked, it would spoil ordinary words in every result. */
const STAND_IN_KEY = /^(?:.{0,7}|lm-?studio|not-needed)$/i;

export interface Provider extends Omit<ProviderView, 'hasKey'> {
  /** '' for none. */
  key: string;
}

interface ProvidersParts {
  records: SealedRecords;
  audit: AuditLog;
  changes: Changes;
  mask: Mask;
}

/** Where models are served. A key is sealed together with its address, so neither can be changed alone. */
export class Providers {
  readonly #parts: ProvidersParts;
  readonly #all = new Map<string, Provider>();

  constructor(parts: ProvidersParts) {
    this.#parts = parts;
    for (const id of parts.records.namesAfter(PREFIX)) {
      const provider = parts.records.read(PREFIX + id) as Provider | undefined;
      if (provider) this.#remember(provider);
    }
  }

  views(): ProviderView[] {
    return Array.from(this.#all.values(), viewOf).toSorted((a, b) => a.name.localeCompare(b.name));
  }

  get(id: string | null): Provider {
    const provider = this.#all.get(id ?? '');
    if (!provider) throw new UserError('That model provider is not set up. Pick another, or add one.');
    return provider;
  }

  save({ id, name, api, baseUrl, key }: ProviderInput): ProviderView {
    const before = id === undefined ? undefined : this.get(id);
    if (this.views().some((other) => other.id !== id && other.name.toLowerCase() === name.toLowerCase()))
      throw new UserError(`A provider named ${name} exists. Pick another name.`);
    const keptKey = before?.baseUrl === baseUrl ? before.key : '';
    const provider = { id: id ?? makeShortId(), name, api, baseUrl, key: key ?? keptKey };
    const summary = `${before ? 'Changed' : 'Added'} the model provider ${name}`;
    const change = { before: before ? viewOf(before) : null, after: viewOf(provider) };
    this.#parts.audit.changePolicy({ action: 'provider.set', summary, by: 'window', ...change }, () =>
      this.#parts.records.write(PREFIX + provider.id, provider),
    );
    this.#remember(provider);
    this.#parts.changes.announce('playground');
    return viewOf(provider);
  }

  remove(id: string): void {
    const before = viewOf(this.get(id));
    const summary = `Removed the model provider ${before.name}`;
    this.#parts.audit.changePolicy(
      { action: 'provider.remove', summary, by: 'window', before, after: null },
      () => this.#parts.records.write(PREFIX + id, undefined),
    );
    this.#all.delete(id);
    this.#parts.changes.announce('playground');
  }

  #remember(provider: Provider): void {
    if (!STAND_IN_KEY.test(provider.key)) this.#parts.mask.learn('model provider key', provider.key);
    this.#all.set(provider.id, provider);
  }
}

function viewOf({ key, ...provider }: Provider): ProviderView {
  return { ...provider, hasKey: key !== '' };
}
