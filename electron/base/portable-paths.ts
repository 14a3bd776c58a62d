import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { realPathOf } from './real-path.ts';

const DATA_FOLDER = '${GATEHOUSE_HOME}';
/** Where a path can begin: in `--root=PATH`, a list such as `PATH:PATH`, a quote, or `file://PATH`. */
const START = String.raw`(?<=^|[\s=:,;"'\x60(\[]|:\/\/\/?)`;
const END = String.raw`(?=$|[/\\\s:,;"'\x60)\]]|\.(?:\s|$))`;
const SHORT_FORM = new RegExp(String.raw`${START}(?:~(?=$|[/\\:])|\$\{GATEHOUSE_HOME\})`, 'g');

/** Writes the user's folder as `~` and the data folder as `${GATEHOUSE_HOME}`, so that a text holds on another machine. */
export class PortablePaths {
  readonly #dataFolder: string;
  readonly #shortForms: [RegExp, string][];

  constructor(dataFolder: string) {
    this.#dataFolder = dataFolder;
    const spellings = (folder: string, short: string) =>
      [folder, realPathOf(folder)].map((path) => ({ path, short }));
    this.#shortForms = [...spellings(dataFolder, DATA_FOLDER), ...spellings(homedir(), '~')]
      // A container's user may have / as its folder.
      .filter(({ path }) => dirname(path) !== path)
      .toSorted((a, b) => b.path.length - a.path.length)
      .map(({ path, short }) => [new RegExp(START + RegExp.escape(path) + END, 'g'), short]);
  }

  readonly shorten = (text: string): string =>
    this.#shortForms.reduce((rest, [folder, short]) => rest.replace(folder, () => short), text);

  readonly expandDataFolder = (text: string): string => text.replaceAll(DATA_FOLDER, () => this.#dataFolder);

  readonly expand = (text: string): string =>
    text.replace(SHORT_FORM, (short) => (short === '~' ? homedir() : this.#dataFolder));
}
