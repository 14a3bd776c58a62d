import Papa from 'papaparse';
import type { Parsers } from '#shared/guest-api.ts';
import { withoutBom } from '../arguments.ts';

export function create(): Pick<Parsers, 'csv'> {
  return { csv: csv as Parsers['csv'] };
}

function csv(
  input: string,
  options?: { header?: boolean; delimiter?: string },
): (string[] | Record<string, string>)[] {
  // A file that was edited on two systems can end its lines in both ways.
  const text = withoutBom(input, 'The CSV').replaceAll(/\r\n?/g, '\n');
  const delimiter = options?.delimiter || separatorOf(text);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' });
  const [error] = errors;
  if (error) throw new SyntaxError(`Bad CSV in row ${(error.row ?? 0) + 1}: ${error.message}`);
  const rows = data.filter((row) => row.some((cell) => cell.trim() !== ''));
  if (!options?.header) return rows;

  const [names = [], ...records] = rows;
  const repeated = names.find((name, index) => name !== '' && names.indexOf(name) < index);
  if (repeated !== undefined) throw new SyntaxError(`Bad CSV: two columns are named "${repeated}"`);
  return records.map((row) => {
    const lost = row.findIndex(
      (cell, index) =>
        cell !== '' && (index >= names.length || (names[index] === '' && names.indexOf('') < index)),
    );
    if (lost >= 0) {
      throw new SyntaxError(
        `Bad CSV in row ${data.indexOf(row) + 1}: field ${lost + 1} has no name in the header`,
      );
    }
    const cells = names.map((name, index): [string, string] => [name, row[index] ?? '']);
    return Object.fromEntries(cells.filter(([name, cell]) => name !== '' || cell !== ''));
  });
}

/** A comma, unless the first row has none and has the separator that a spreadsheet uses instead. */
function separatorOf(text: string): string {
  const firstRow = /^.*\S.*$/m.exec(text.slice(0, 65_536).replaceAll(/"[^"]*"/g, 'x'))?.[0] ?? '';
  return [',', '\t', ';'].find((separator) => firstRow.includes(separator)) ?? ',';
}
