import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../electron/cli/cli.ts';
import { referencePages } from '../../scripts/docs/reference.ts';
import { schemaFiles } from '../../scripts/docs/schemas.ts';

const ROOT = join(import.meta.dirname, '../..');
const PAGES = globSync(['*.md', 'docs/**/*.md'], { cwd: ROOT });

function findIn(pattern) {
  return PAGES.flatMap((page) =>
    Array.from(readFileSync(join(ROOT, page), 'utf8').matchAll(pattern), (match) => ({ page, match })),
  );
}

function anchorsOf(path) {
  return Array.from(readFileSync(path, 'utf8').matchAll(/^#+ (.+)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('the generated reference is what the code gives; if not, run "npm run docs"', async () => {
  for (const { path, stored, current } of [...(await referencePages()), ...(await schemaFiles())])
    expect(stored, path).toBe(current);
});

test('every link leads to a file, and to a heading in it', () => {
  const links = findIn(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?[) ]/g);
  const broken = links.filter(({ page, match: [, file, anchor] }) => {
    const target = file === '' ? join(ROOT, page) : join(ROOT, dirname(page), file);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(links.length).toBeGreaterThan(50);
  expect(broken.map(({ page, match }) => `${page} ${match[0]}`)).toEqual([]);
});

test('every path in the repository that a page names exists', () => {
  // Capitals mark a placeholder, as in tools/NAME, and tools/call is a method of MCP.
  const paths = findIn(
    /`((?!tools\/(?:call|list)`)(?:electron|renderer|shared|scripts|test|tools|integrity|training|docs)\/[a-z\d./-]*)`/g,
  );
  const missing = paths.filter(({ match }) => !existsSync(join(ROOT, match[1])));
  expect(paths.length).toBeGreaterThan(20);
  expect(missing.map(({ page, match }) => `${page} ${match[1]}`)).toEqual([]);
});

test('every command that a page shows exists, with its options', async () => {
  const { program } = await createProgram();
  const shown = findIn(/(?:^(?:\$ )?|`)gatehouse ([a-z][^`#\n]*)/gm);
  const unknown = shown.filter(({ match }) => {
    const words = match[1].split(' -- ')[0].trim().split(/ +/);
    let command = program;
    while (command.commands.length > 0 && words.length > 0) {
      const name = words.shift();
      command = command.commands.find((each) => each.name() === name);
      if (!command) return true;
    }
    const flags = [...program.options, ...command.options].map(({ long }) => long);
    return words.some((word) => word.startsWith('--') && !flags.includes(word));
  });
  expect(shown.length).toBeGreaterThan(50);
  expect(unknown.map(({ page, match }) => `${page} ${match[1]}`)).toEqual([]);
});
