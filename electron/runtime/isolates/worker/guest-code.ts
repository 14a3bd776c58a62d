import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type ivm from 'isolated-vm';

const folder = join(dirname(process.argv[1] ?? ''), 'guest');
const sources = new Map<string, string>();
let preludeCache: ivm.ExternalCopy<ArrayBuffer> | undefined;

/** A bundle of guest code, as an expression whose value is its exports. */
export function guestSource(name: string): string {
  if (!/^[a-z-]+$/.test(name)) throw new Error(`There is no guest module ${name}`);
  const source =
    sources.get(name) ??
    `(exports=>{"use strict";${readFileSync(join(folder, `${name}.js`), 'utf8')}\n;return exports})({__proto__:null})`;
  sources.set(name, source);
  return source;
}

export function compilePrelude(isolate: ivm.Isolate): ivm.Script {
  const script: ivm.Script & ivm.CachedDataResult = isolate.compileScriptSync(guestSource('prelude'), {
    filename: 'sandbox',
    ...(preludeCache ? { cachedData: preludeCache } : { produceCachedData: true }),
  });
  preludeCache ??= script.cachedData;
  return script;
}
