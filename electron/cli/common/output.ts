import { revealHidden } from '#shared/visible-text.ts';

/** Prints for people, or JSON with `--json`. Either way, others' text cannot send the terminal an escape. */
export class Output {
  readonly #wantsJson: () => boolean;

  constructor(wantsJson: () => boolean) {
    this.#wantsJson = wantsJson;
  }

  print(json: unknown, forPeople: string | string[]): void {
    const text = this.#wantsJson()
      ? escapeControls(JSON.stringify(json))
      : revealHidden([forPeople].flat().join('\n'));
    if (text !== '') process.stdout.write(`${text}\n`);
  }

  /** What people should see before a command goes on, and that its JSON will hold. */
  printForPeople(lines: string[]): void {
    if (!this.#wantsJson()) this.print(null, lines);
  }

  /** A JSON file, which is the same with or without `--json`. */
  printFile(json: string): void {
    process.stdout.write(escapeControls(json));
  }

  /** Lines that people want beside the result, and that the JSON already holds. */
  aside(lines: string[]): void {
    if (!this.#wantsJson()) for (const line of lines) notify(line);
  }
}

/** JSON escapes only the C0 controls; terminals also act on C1 and on changes of direction. It parses the same. */
export function escapeControls(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** On stderr, so that it is never in the way of JSON. */
export function notify(message: string): void {
  process.stderr.write(`${revealHidden(message)}\n`);
}

export function fail(message: string): void {
  notify(`error: ${message}`);
  process.exitCode = 1;
}

/** A line break in others' text could pass for a line of ours. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

export function table(header: string[], rows: string[][], whenEmpty: string): string[] {
  if (rows.length === 0) return [whenEmpty];
  const cells = [header, ...rows].map((row) => row.map((cell) => oneLine(revealHidden(cell))));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
