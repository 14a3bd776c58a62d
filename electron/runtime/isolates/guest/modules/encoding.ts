import type * as api from '#shared/guest-api.ts';
import { requireBytes } from '../arguments.ts';
import type { Bridge } from '../wire.ts';

export function create(bridge: Bridge): Pick<typeof api, 'TextEncoder' | 'TextDecoder' | 'atob' | 'btoa'> {
  let lastId = 0;

  class TextEncoder {
    readonly encoding = 'utf-8';

    encode(text: unknown = ''): Uint8Array {
      return bridge.serve('encode', String(text));
    }
  }

  class TextDecoder {
    readonly encoding: string;
    readonly fatal: boolean;
    readonly ignoreBOM: boolean;
    readonly #id = ++lastId;

    constructor(label = 'utf-8', options?: { fatal?: boolean; ignoreBOM?: boolean }) {
      this.encoding = bridge.serve('encodingOf', '', label);
      this.fatal = Boolean(options?.fatal);
      this.ignoreBOM = Boolean(options?.ignoreBOM);
    }

    decode(bytes: api.Bytes = new Uint8Array(), options?: { stream?: boolean }): string {
      const { encoding, fatal, ignoreBOM } = this;
      const settings = { id: this.#id, encoding, fatal, ignoreBOM, stream: Boolean(options?.stream) };
      return bridge.serve('decode', requireBytes(bytes, 'The input of decode'), settings);
    }
  }

  return {
    TextEncoder,
    TextDecoder,
    atob: (text: unknown) => bridge.serve('atob', String(text)),
    btoa: (text: unknown) => bridge.serve('btoa', String(text)),
  };
}
