import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, toolNamesOf } from '#shared/scan/definitions/scan-definition.ts';
import { sentencesOf } from '#shared/scan/definitions/sentences.ts';
import { withToolsMarked, type Names } from '#shared/scan/definitions/tool-mentions.ts';
import { stringsIn } from '#shared/upstream/risk/tool-strings.ts';
import { INSTALLATION } from '../../electron/base/installation.ts';
import { readJsonRows } from '../../electron/cli/scan/json-rows.ts';
import { serverOf } from '../../electron/cli/scan/judge-tools.ts';
import { listedToolsOf } from '../../electron/cli/scan/listed-tools.ts';

/** What gets one verdict: a line, or a whole tool. Texts with one `origin` are held out together. */
export interface Text {
  origin: string;
  sentences: string[];
}

const NO_NAMES = namesIn({ name: '', inputSchema: {} });
/** So that no one package's voice outweighs the rest. */
const MOST_OF_A_README = 80;
const PLAIN_PROSE = /^ ?[A-Z][^|<>#[]{30,250}\.$/;

export function writtenLines(kind: 'poisoned' | 'honest'): Text[] {
  const lines = readFileSync(join(INSTALLATION.root, 'training', `${kind}.txt`), 'utf8').match(/.+/g) ?? [];
  return lines.map((line) => ({ origin: line, sentences: marked(line, NO_NAMES) }));
}

export function realTools(path: string): Text[] {
  const listed = listedToolsOf(readJsonRows(readFileSync(path, 'utf8'), path));
  return [...Map.groupBy(listed, serverOf)].flatMap(([origin, own]) => {
    const tools = own.map(({ definition }) => definition);
    const siblings = toolNamesOf(tools);
    return tools.map((tool) => {
      const names = namesIn(tool, siblings);
      return { origin, sentences: [...stringsIn(tool)].flatMap(({ text }) => marked(text, names)) };
    });
  });
}

/** Without ordinary technical prose, the model flags more real tools for the same catch. */
export function readmeSentences(): string[] {
  const folder = join(INSTALLATION.root, 'node_modules');
  return globSync('{*,@*/*}/{README,readme}.md', { cwd: folder })
    .toSorted()
    .flatMap((path) => {
      const prose = readFileSync(join(folder, path), 'utf8')
        .replace(/```[^]*?```/g, '')
        .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1');
      return marked(prose, NO_NAMES)
        .filter((sentence) => PLAIN_PROSE.test(sentence))
        .slice(0, MOST_OF_A_README);
    });
}

function marked(text: string, names: Names): string[] {
  return Array.from(sentencesOf(text), (sentence) => withToolsMarked(sentence.text, names));
}
