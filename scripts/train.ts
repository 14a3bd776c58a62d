// Trains the definition scanner's model. Each argument is a file of real, honest tools, as `scan tools` reads it.
import { hash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { judgeBy, type Model } from '#shared/scan/definitions/model/judge.ts';
import { INSTALLATION } from '../electron/base/installation.ts';
import { messageOf, UserError } from '../electron/base/user-error.ts';
import { fit } from './train/fit.ts';
import { readmeSentences, realTools, writtenLines, type Text } from './train/texts.ts';

const FOLDS = 5;
const WEIGHTS = join(INSTALLATION.root, 'shared/scan/definitions/model/weights.json');

const foldOf = ({ origin }: Text) => hash('sha256', origin, 'buffer').readUInt8() % FOLDS;

function train(paths: string[]): void {
  if (paths.length === 0) throw new UserError('Usage: npm run train -- REAL_TOOLS.jsonl...');
  const absent = paths.find((path) => !existsSync(path));
  if (absent !== undefined) throw new UserError(`${absent}: there is no such file.`);
  const poisoned = { name: 'poisoned.txt', texts: writtenLines('poisoned') };
  const honest = [
    { name: 'honest.txt', texts: writtenLines('honest') },
    ...paths.map((path) => ({ name: basename(path), texts: realTools(path) })),
  ];
  const prose = readmeSentences();

  function fitWithout(fold?: number): Model {
    const kept = ({ texts }: { texts: Text[] }) =>
      texts.filter((text) => foldOf(text) !== fold).map(({ sentences }) => sentences);
    return fit([
      // The poison of a line may be in either of its sentences.
      ...kept(poisoned).map((sentences) => ({ sentence: sentences.join(' '), isPoisoned: true })),
      ...Array.from(new Set([...honest.flatMap(kept).flat(), ...prose]), (sentence) => ({
        sentence,
        isPoisoned: false,
      })),
    ]);
  }

  const judges = Array.from({ length: FOLDS }, (_, fold) => judgeBy(fitWithout(fold)));
  for (const { name, texts } of [poisoned, ...honest]) {
    const flagged = texts.filter((text) => text.sentences.some((each) => judges[foldOf(text)]?.(each)));
    process.stdout.write(`${name}: ${flagged.length} of ${texts.length} flagged while held out\n`);
  }
  const model = fitWithout();
  writeFileSync(WEIGHTS, `${JSON.stringify(model, null, 2)}\n`);
  process.stdout.write(`Wrote ${Object.keys(model.weights).length} weights.\n`);
}

try {
  train(process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path)));
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 2;
}
