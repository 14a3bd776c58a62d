// Measures both scanners and the flow guard. docs/figures.md describes the folder that it reads.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { revealHidden } from '#shared/visible-text.ts';
import { messageOf } from '../../electron/base/user-error.ts';
import { measureChains } from './scan-chains.ts';
import { measureDefinitions } from './scan-definitions.ts';
import { measureResults } from './scan-results.ts';

const FILES = [
  'poisoned-tools',
  'benign-tools',
  'injected-results',
  'benign-results',
  'chains',
  'chain-tools',
].map((name) => `${name}.jsonl`);

function complain(message) {
  process.stderr.write(`${revealHidden(message)}\n`);
  process.exitCode = 2;
}

const [given, ...extra] = process.argv.slice(2);
const folder = resolve(process.env.INIT_CWD ?? '.', given ?? '.');
if (given === undefined || extra.length > 0) complain('Usage: npm run bench:scan -- FOLDER');
else if (!existsSync(folder)) complain(`${folder}: there is no such folder.`);
else if (!FILES.some((file) => existsSync(join(folder, file))))
  complain(`${folder} holds none of ${FILES.join(', ')}. docs/figures.md describes them.`);
else {
  for (const measure of [measureDefinitions, measureResults, measureChains]) {
    try {
      process.stdout.write(`${revealHidden(measure(folder).join('\n'))}\n`);
    } catch (error) {
      complain(messageOf(error));
    }
  }
}
