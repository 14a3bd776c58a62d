/** For JSON.stringify, which by itself turns a Map, a Set or a buffer into `{}`, and throws on a bigint. */
export function asJson(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return JSON.rawJSON(String(value));
  if (typeof value !== 'object') return value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  const isList = value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value);
  return isList ? [...(value as Iterable<unknown>)] : value;
}
