import { parse } from 'yaml';
import type { Parsers } from '#shared/guest-api.ts';
import { withoutBom } from '../arguments.ts';

export function create(): Pick<Parsers, 'yaml'> {
  return { yaml: (text): unknown => parse(withoutBom(text, 'The YAML'), { merge: true, logLevel: 'error' }) };
}
