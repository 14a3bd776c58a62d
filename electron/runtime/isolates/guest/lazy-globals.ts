import type { Bridge } from './wire.ts';

const { defineProperty } = Object;

/** Each name is read from its module at first use, so a call pays only for what it touches. */
function defineLazily(target: object, modules: Record<string, string[]>, bridge: Bridge): void {
  for (const [module, names] of Object.entries(modules)) {
    for (const name of names) {
      const set = (value: unknown) => {
        defineProperty(target, name, { value, writable: true, configurable: true, enumerable: true });
      };
      const get = (): unknown => bridge.load(module)[name];
      defineProperty(target, name, { get, set, configurable: true, enumerable: true });
    }
  }
}

export function defineGlobals(bridge: Bridge): void {
  const parser = {};
  const safety = { parser };
  defineLazily(parser, { csv: ['csv'], yaml: ['yaml'], xml: ['xml'], html: ['html'] }, bridge);
  defineLazily(safety, { files: ['fs'], exec: ['exec'] }, bridge);
  defineLazily(
    globalThis,
    {
      console: ['console'],
      fetch: ['fetch'],
      clone: ['structuredClone'],
      crypto: ['crypto'],
      temporal: ['Temporal'],
      url: ['URL', 'URLSearchParams'],
      encoding: ['TextEncoder', 'TextDecoder', 'atob', 'btoa'],
      timers: ['setTimeout', 'setInterval', 'clearTimeout', 'clearInterval', 'queueMicrotask'],
    },
    bridge,
  );
  Reflect.set(globalThis, 'safety', safety);
}
