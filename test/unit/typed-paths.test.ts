import { expect, it } from 'vitest';
import { withAbsolutePaths } from '../../electron/cli/common/typed-paths.ts';
import { folderWith } from '../support/client-configs.ts';

it.each([
  ['node ./server.js .', 'node HERE/server.js HERE'],
  ['node server.js notes stdio', 'node HERE/server.js HERE/notes stdio'],
  ['bin/serve --root=notes --out ./new', 'HERE/bin/serve --root=HERE/notes --out HERE/new'],
  ['uvx sqlite --db-path new.db notes/new.db', 'uvx sqlite --db-path HERE/new.db HERE/notes/new.db'],
  ['npx -y notes notes', 'npx -y notes HERE/notes'],
  ['npx @acme/server --host example.com acme/repo', 'npx @acme/server --host example.com acme/repo'],
  ['python -m notes https://example.com ${DIR}/a', 'python -m notes https://example.com ${DIR}/a'],
  ['uv run server.js', 'uv run HERE/server.js'],
  ['uv --directory notes run server.js', 'uv --directory HERE/notes run server.js'],
  [
    'docker run -i -v .:/work --env-file server.js notes ./a',
    'docker run -i -v HERE:/work --env-file HERE/server.js notes ./a',
  ],
  ['docker run -i notes', 'docker run -i notes'],
  [
    'docker run --mount type=bind,src=./notes,dst=/n img',
    'docker run --mount type=bind,src=HERE/notes,dst=/n img',
  ],
])('%s', (typed, meant) => {
  const folder = folderWith({ 'server.js': '', 'notes/a.txt': '' });
  const [program, ...words] = typed.split(' ');
  const { command, args } = withAbsolutePaths({ command: program, args: words, env: [] }, folder);
  expect([command, ...args].join(' ').replaceAll(folder, 'HERE')).toBe(meant);
});

it('treats a variable as a path only if it reads as one', () => {
  const folder = folderWith({ 'test/a.txt': '' });
  const env = Object.entries({ NODE_ENV: 'test', DATA_DIR: 'test', DB: './a.db' }).map(([name, value]) => ({
    name,
    value,
    secret: false,
  }));
  const made = withAbsolutePaths({ command: 'node', args: [], env }, folder).env;
  expect(made.map(({ value }) => value.replace(folder, 'HERE'))).toEqual(['test', 'HERE/test', 'HERE/a.db']);
});
