/** Takes away what allocates outside the heap limit, or runs code at a time of its own. */
export function harden(): void {
  for (const name of ['WebAssembly', 'SharedArrayBuffer', 'Atomics', 'FinalizationRegistry']) {
    Reflect.deleteProperty(globalThis, name);
  }
  const { construct } = Reflect;
  const handler: ProxyHandler<ArrayBufferConstructor> = {
    construct(target, args: [number, { maxByteLength?: number }?], newTarget): object {
      if (args[1]?.maxByteLength !== undefined) throw new TypeError('The sandbox has no resizable buffers');
      return construct(target, [args[0]], newTarget) as object;
    },
  };
  // A trap inherited from Object.prototype would be handed the real constructor.
  Object.setPrototypeOf(handler, null);
  const fixedOnly = new Proxy(ArrayBuffer, handler);
  Reflect.set(ArrayBuffer.prototype, 'constructor', fixedOnly);
  Reflect.deleteProperty(ArrayBuffer.prototype, 'resize');
  globalThis.ArrayBuffer = fixedOnly;
  // Deep enough to reach the author's line from inside a parser.
  Reflect.set(Error, 'stackTraceLimit', 50);
}
