import { MB } from '../limits.ts';
import { fieldsOf, type Operation } from './operation.ts';
import { readCurl } from './read-curl.ts';
import { readOpenApi } from './read-openapi.ts';

export const LARGEST_API_FILE = 64 * MB;
const CURL = /^\s*(?:#.*\n\s*)*(?:\$\s+)?curl(?:\.exe)?\s/;

/** Tells a specification or a curl command from a tool file, without parsing it. */
export function looksLikeApi(given: string): boolean {
  const text = unwrapped(given);
  return (
    CURL.test(text) ||
    /^ *['"]?(?:openapi|swagger)['"]? *: *['"]?\d|[{,]\s*"(?:openapi|swagger)"\s*:\s*"\d/m.test(text)
  );
}

/** The operations of an OpenAPI file or a curl command. An error's message reads on from the file's name. */
export async function readApi(given: string): Promise<Operation[]> {
  const text = unwrapped(given);
  return CURL.test(text) ? [readCurl(text)] : readOpenApi(fieldsOf(await parseDocument(text)));
}

/** Without the code fence that a chat puts around it. */
function unwrapped(text: string): string {
  const lines = text.replace(/\r\n?/g, '\n');
  return /^```\w*\n(.*)```$/s.exec(lines.trim())?.[1] ?? lines;
}

async function parseDocument(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    // The slower parsers allow more, and say where a mistake is.
  }
  const { parse: parseJsonc } = await import('jsonc-parser');
  const errors: Parameters<typeof parseJsonc>[1] = [];
  if (/^\s*(?:\{\s*["/]|\/[/*])/.test(text)) {
    const document: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
    if (!errors[0]) return document;
    throw new Error(`is not valid JSON at line ${text.slice(0, errors[0].offset).split('\n').length}`);
  }
  const { parse } = await import('yaml');
  try {
    return parse(text, { merge: true, logLevel: 'error', maxAliasCount: 10_000 });
  } catch (error) {
    const [reason] = (error instanceof Error ? error.message : '').split(/:?\n/);
    throw new Error(`is not valid YAML: ${reason}`, { cause: error });
  }
}
