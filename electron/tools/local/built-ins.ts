import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { BLANK_TOOL, type ToolDefinition } from '#shared/tool-definition.ts';
import { readTool } from '#shared/tool-file/read.ts';
import { describeProblems } from '#shared/tool-problems.ts';
import type { Installation } from '../../base/installation.ts';
import { messageOf } from '../../base/user-error.ts';
import { localFingerprint } from './local-tool.ts';

export const PINS_FILE = 'built-in-tools.json';

export interface BuiltIn {
  definition: ToolDefinition;
  fingerprint: string;
  /** How it differs from what was pinned; null if it does not. */
  tampering: string | null;
}

const pinsSchema = z.object({ fingerprints: z.record(z.string(), z.string()) });

/** Every tool that is in `tools/` or pinned in `integrity/`. The files are read as text and never imported. */
export function loadBuiltIns({
  toolsDir,
  integrityDir,
}: Pick<Installation, 'toolsDir' | 'integrityDir'>): BuiltIn[] {
  const pins = readPins(join(integrityDir, PINS_FILE));
  const entries = existsSync(toolsDir) ? readdirSync(toolsDir, { withFileTypes: true }) : [];
  const folders = entries
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map((entry) => entry.name);
  return [...new Set([...pins.keys(), ...folders])].toSorted().map((name) => {
    try {
      const definition = readBuiltIn(join(toolsDir, name), name);
      const fingerprint = localFingerprint(definition);
      const difference = pins.has(name)
        ? 'Its files differ from the pinned fingerprint'
        : 'It has no pinned fingerprint';
      return { definition, fingerprint, tampering: pins.get(name) === fingerprint ? null : difference };
    } catch (error) {
      return {
        definition: { ...BLANK_TOOL, name },
        fingerprint: '',
        tampering: `Its files cannot be read (${messageOf(error)})`,
      };
    }
  });
}

/** With no readable pins, every built-in counts as tampered with. */
function readPins(path: string): Map<string, string> {
  try {
    return new Map(Object.entries(pinsSchema.parse(JSON.parse(readFileSync(path, 'utf8'))).fingerprints));
  } catch {
    return new Map();
  }
}

function readBuiltIn(folder: string, name: string): ToolDefinition {
  const spec = z.looseObject({}).parse(JSON.parse(readFileSync(join(folder, 'tool.json'), 'utf8')));
  const code = functionBodyOf(readFileSync(join(folder, 'code.ts'), 'utf8'));
  const { tool, problems } = readTool({ ...spec, name, code, codeType: 'Typescript' });
  if (!tool || problems.length > 0) throw new Error(describeProblems(problems));
  return tool;
}

/**
 * `code.ts` is one exported function, so that it can be formatted, linted and type-checked; its body is the tool.
 * Nothing else may be in the file, or it would look like part of the tool and not be pinned.
 */
function functionBodyOf(source: string): string {
  const body = /^export default (?:async )?function \w+\([^()]*\) \{\n([^]*\n)\}\n$/.exec(
    source.replaceAll('\r\n', '\n'),
  )?.[1];
  if (body === undefined) throw new Error('code.ts must be one exported function and nothing else');
  return body.replace(/^ {2}/gm, '');
}
