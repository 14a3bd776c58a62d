import { mapTexts } from '../../../base/map-texts.ts';
import type { PortablePaths } from '../../../base/portable-paths.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import { fingerprintOf } from '../../../tools/ledger/fingerprint.ts';
import { fingerprinterOf, type ReviewedItem } from '../../../tools/servers/review.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';

/**
 * A pin is a fingerprint that holds on any machine. The ledger's also covers the launch and a salt. A pin covers
 * the definition alone, without the folders and secrets that it repeats, and the file gives the launch beside it.
 */
export class Pins {
  readonly #paths: PortablePaths;
  readonly #mask: Mask;

  constructor(paths: PortablePaths, mask: Mask) {
    this.#paths = paths;
    this.#mask = mask;
  }

  of(definition: object): string {
    const portable = mapTexts(this.#mask.fields(definition), (text) =>
      this.#paths.shorten(text).replace(/\[secret:[^\]]*\]/g, '[secret]'),
    );
    return `sha256:${fingerprintOf({ definition: portable })}`;
  }

  /** Undefined if nothing is accepted for the launch that the server has now. */
  accepted({ record }: UpstreamServer, { accepted }: ReviewedItem): string | undefined {
    const holds = accepted && fingerprinterOf(record)(accepted.definition, accepted) === accepted.fingerprint;
    return holds ? this.of(accepted.definition) : undefined;
  }

  /** By name: what is accepted, or else what will be once the server lists it. */
  inForce(server: UpstreamServer): Map<string, string> {
    const pins = new Map(server.record.pins);
    for (const item of itemsOf(server)) {
      const pin = this.accepted(server, item);
      if (pin !== undefined) pins.set(item.name, pin);
    }
    return pins;
  }
}

/** What the server last listed. */
export function itemsOf(server: UpstreamServer): ReviewedItem[] {
  const { parts, tools } = server.review();
  return [...parts, ...tools];
}
