import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BLANK_TOOL } from '#shared/tool-definition.ts';
import { describeProblems, findProblems } from '#shared/tool-problems.ts';
import { INSTALLATION } from '../../base/installation.ts';
import { UserError } from '../../base/user-error.ts';

const TYPES = 'gatehouse.d.ts';
export const TYPES_REFERENCE = `/// <reference path="./${TYPES}" />`;

export function writeTypes(folder: string): void {
  writeFileSync(join(folder, TYPES), readFileSync(join(INSTALLATION.workerDir, TYPES)));
}

/** Writes a tool that passes its tests, and the types for an editor. Returns the files. */
export function scaffoldTool(given: string): [tool: string, types: string] {
  const name = basename(given).replace(/\.ts$/, '');
  const problems = findProblems({ ...BLANK_TOOL, name, code: 'return' });
  if (problems.length > 0) throw new UserError(describeProblems(problems));
  const [file, types] = [join(dirname(given), `${name}.ts`), join(dirname(given), TYPES)];
  if (existsSync(file)) throw new UserError(`${file} exists already.`);
  mkdirSync(dirname(file), { recursive: true });
  writeTypes(dirname(file));
  writeFileSync(file, toolText(name), { flag: 'wx' });
  return [file, types];
}

function toolText(name: string): string {
  return `${TYPES_REFERENCE}
import { defineTool } from 'gatehouse/tool';
import { z } from 'zod';

export default defineTool({
  name: '${name}',
  description: 'Counts the words in a text.',
  input: z.object({ text: z.string().min(1).describe('The text to count') }),
  output: z.object({ words: z.number() }),
  // For example: { hostsAllow: ['api.example.com'], readOnly: true }
  grants: {},
  // For example: ['API_KEY'], which run() gets as { secrets } in its second parameter
  secrets: [],
  tests: [
    { args: { text: 'one two' }, expect: { words: 2 } },
    { args: { text: '' }, expectError: 'text' },
  ],
  run({ text }) {
    return { words: text.split(/\\s+/).filter(Boolean).length };
  },
});
`;
}
