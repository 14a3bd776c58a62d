import { deserialize, serialize } from '@ungap/structured-clone';
import type * as api from '#shared/guest-api.ts';

export function create(): Pick<typeof api, 'structuredClone'> {
  return { structuredClone: <Value>(value: Value) => deserialize(serialize(value)) as Value };
}
