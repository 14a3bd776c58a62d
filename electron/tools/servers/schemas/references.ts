import { isRecord } from '#shared/is-record.ts';

export type Schema = Record<string, unknown>;

/** What a `$ref` such as `#/$defs/Note` points to, if anything. */
export function followPointer(root: Schema, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(?:\/[^#\p{Cs}]+)?$/u.test(reference)) return undefined;
  try {
    return reference
      .split('/')
      .slice(1)
      .map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))
      .reduce<unknown>(
        (node, step) =>
          (isRecord(node) || Array.isArray(node)) && Object.hasOwn(node, step)
            ? Reflect.get(node, step)
            : undefined,
        root,
      );
  } catch {
    return undefined;
  }
}

/** The schemas that have an `$id` or an `$anchor`, by the `$ref` that names them. */
export function namedSchemas(node: unknown, found = new Map<unknown, Schema>()): Map<unknown, Schema> {
  if (isRecord(node)) {
    if (typeof node.$id === 'string') found.set(node.$id, node);
    if (typeof node.$anchor === 'string') found.set(`#${node.$anchor}`, node);
  }
  if (isRecord(node) || Array.isArray(node))
    for (const inner of Object.values(node)) namedSchemas(inner, found);
  return found;
}
