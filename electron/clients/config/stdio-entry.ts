import { splitCommandLine } from '#shared/upstream/command-line.ts';
import { settingOf } from '#shared/upstream/launch-secrets.ts';
import type { Launch } from '#shared/upstream/server-config.ts';
import { EntryProblem, fieldsOf, pairsOf, stringsOf, textOf, type Fields } from './document.ts';
import type { Variables } from './variables.ts';

/** A first word that is a whole program, though it is a path and a space follows. */
const WHOLE_PROGRAM =
  /^\S*[\\/](?:node|npx|bunx?|deno|python[\d.]*|uvx?|docker|java|(?:ba|z)?sh|env|[^\s\\/]+\.(?:exe|cmd|bat))\s|^\S+\s+--?\w/i;

export function stdioLaunchOf(fields: Fields, variables: Variables, projectDir: string | null): Launch {
  const line = wordsOf(fields);
  // Codex passes on the variables that `env_vars` names.
  const passedOn = [fields.envvars].flat().flatMap((item) => stringsOf(fieldsOf(item).name ?? item));
  const env = new Map([
    ...passedOn.map((name) => [name, `\${${name}}`] as const),
    ...pairsOf(fields.env ?? fields.environment, 'env'),
    ...line.env.map(({ name, value }) => [name, value] as const),
  ]);
  const isShell = /(?:^|[\\/])(?:ba|da|z)?sh(?:\.exe)?$/.test(line.command);
  const cwd = textOf(fields.cwd ?? '', '"cwd"').trim();
  return {
    transport: 'stdio',
    command: variables.convertProgram(line.command),
    args: line.args.map((argument, index) =>
      isShell && /^-\w*c$/.test(line.args[index - 1] ?? '')
        ? variables.convertScript(argument, [...env.keys()])
        : variables.convert(argument),
    ),
    env: [...env].map(([name, value]) => settingOf(name, variables.convert(value))),
    cwd: cwd === '' ? projectDir : variables.convertPath(cwd),
  };
}

function wordsOf({ command, args = [] }: Fields) {
  const [program = '', ...listed] = listOf(command, 'command');
  const more = typeof args === 'string' ? split(`program ${args}`).args : listOf(args, 'args');
  const text = program.trim();
  if (text === '') throw new EntryProblem('"command" is empty; name the program to run');
  // "C:\Program Files\nodejs\node.exe" is one program, and "npx -y server" is a command line.
  const isLine = /^["']|^[^\s\\/]+\s|^\w+=/.test(text) || WHOLE_PROGRAM.test(text);
  const line = isLine ? split(text) : { command: text, args: [], env: [] };
  return { ...line, args: [...line.args, ...listed, ...more] };
}

function listOf(value: unknown, field: string): string[] {
  if (!Array.isArray(value)) return [textOf(value, `"${field}"`)];
  return value.flatMap((item, index) =>
    item === null ? [] : [textOf(item, `item ${index + 1} of "${field}"`)],
  );
}

function split(text: string) {
  const line = splitCommandLine(text);
  if (!line.ok) throw new EntryProblem(line.problem);
  return line;
}
