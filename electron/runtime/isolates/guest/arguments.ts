/** Checks an argument that untyped tool code passed. */
export function requireText(value: unknown, what: string): string {
  if (typeof value === 'string') return value;
  throw new TypeError(`${what} must be a string, not ${value === null ? 'null' : typeof value}`);
}

/** From an object, or from anything that yields pairs. */
export function entriesOf(source: object): unknown[][] {
  return Symbol.iterator in source ? [...(source as Iterable<unknown[]>)] : Object.entries(source);
}

export function withoutBom(value: unknown, what: string): string {
  return requireText(value, what).replace(/^\uFEFF/, '');
}

/** A view of the same memory. Plain arrays of numbers count as bytes, as in Spring AI Playground. */
export function requireBytes(value: unknown, what: string): Uint8Array {
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (value instanceof ArrayBuffer) return new Uint8Array(value);
  if (Array.isArray(value)) return Uint8Array.from(value);
  throw new TypeError(`${what} must be an ArrayBuffer or a typed array`);
}

/** Spring AI Playground gives arrays where the web gives buffers. This one can be read either way. */
export function indexable(bytes: Uint8Array<ArrayBuffer>): ArrayBuffer {
  const buffer = bytes.buffer;
  Object.defineProperties(buffer, {
    length: { value: bytes.length },
    [Symbol.iterator]: { value: () => bytes.values() },
  });
  const byIndex = new Proxy(Object.create(ArrayBuffer.prototype) as object, {
    get(target, key, receiver): unknown {
      if (typeof key === 'symbol' || key in target) return Reflect.get(target, key, receiver);
      if (/^\d+$/.test(key)) return bytes[Number(key)];
      const method: unknown = Reflect.get(Array.prototype, key);
      return typeof method === 'function' ? method.bind([...bytes]) : undefined;
    },
  });
  Object.setPrototypeOf(buffer, byIndex);
  return buffer;
}
