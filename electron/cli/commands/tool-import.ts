import { createReadStream, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { importOperations, type ImportResult } from '#shared/api-import/import-operations.ts';
import type { ImportOptions, Operation } from '#shared/api-import/operation.ts';
import { LARGEST_API_FILE, readApi } from '#shared/api-import/read-api.ts';
import { countOf } from '#shared/count.ts';
import { describeRisk } from '#shared/levels.ts';
import { matchesAny } from '#shared/patterns.ts';
import { warningsOf } from '#shared/scan/definitions/scan-local-tool.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { TYPES_REFERENCE, writeTypes } from '../authoring/scaffold.ts';
import { fail, notify, oneLine, table, type Output } from '../common/output.ts';
import { readText } from '../common/read-input.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

interface Flags extends ImportOptions {
  operation?: string[];
  all?: boolean;
  out?: string;
  replace?: boolean;
}

export function addToolImportCommand(tool: Command, output: Output): void {
  tool
    .command('import <file>')
    .description(
      'list the operations of an OpenAPI 3 file or a curl command, and make drafts of those you pick',
    )
    .option(
      '--operation <id>',
      'pick by ID or tool name, where * is any text (repeatable)',
      (id: string, ids: string[] | undefined) => [...(ids ?? []), id],
    )
    .option('--all', 'pick every operation')
    .option('--base-url <url>', "the API's address, in place of the file's")
    .option('--secret <name>', 'the secret that holds the key; a bearer token if the file names no key')
    .option('--out <dir>', 'write .ts files there, and store no drafts')
    .option('--replace', 'replace drafts or files of the same name')
    .action(async (file: string, flags: Flags) => {
      const name = file === '-' ? 'standard input' : file;
      const text = await readText(
        file === '-' ? process.stdin : createReadStream(file),
        name,
        LARGEST_API_FILE,
      );
      const operations = await readApi(text).catch((error: unknown) => {
        throw new UserError(`${name}: ${messageOf(error)}`);
      });
      if (!flags.all && !flags.operation) list(operations, output);
      else report(await store(pick(operations, flags), flags), flags, output);
    });
}

function list(operations: Operation[], output: Output): void {
  const rows = operations.map(({ id, method, path, summary }) => [id, `${method} ${path}  ${summary}`]);
  output.print({ operations }, table(['ID', 'OPERATION'], rows, ''));
  output.aside([
    `${countOf(operations.length, 'operation')}. Nothing was stored: pick with --operation ID or --all.`,
  ]);
}

function pick(operations: Operation[], { all, operation: patterns = [] }: Flags): Operation[] {
  const matching = (some: string[]) =>
    operations.filter(({ id, name }) => matchesAny(some, id) || matchesAny(some, name));
  const missed = patterns.find((pattern) => matching([pattern]).length === 0);
  if (missed !== undefined)
    throw new UserError(`No operation matches ${missed}. Leave out --operation to list them.`);
  return all ? operations : matching(patterns);
}

function store(operations: Operation[], flags: Flags): Promise<ImportResult> {
  const { out, replace = false } = flags;
  return withControl(async (control) =>
    importOperations(operations, flags, {
      secrets: await control.secrets.list.query(),
      read: (source) => control.toolFiles.read.mutate(source),
      setSecret: (secret) => awaitingApproval(control, () => control.secrets.set.mutate(secret)),
      async save(tool) {
        for (const warning of warningsOf(tool)) notify(`warning: ${warning}`);
        if (out === undefined) {
          const { added, refused } = await control.toolFiles.add.mutate({
            tools: [tool],
            publish: false,
            replace,
          });
          if (!added[0]) throw new UserError(refused.join('; '));
          return added[0].key;
        }
        const file = join(out, `${tool.name}.ts`);
        if (existsSync(file) && !replace)
          throw new UserError(`${file} exists already. Add --replace to replace it.`);
        mkdirSync(out, { recursive: true });
        writeTypes(out);
        writeFileSync(file, `${TYPES_REFERENCE}\n${tool.code}`);
        return file;
      },
    }),
  );
}

function report(
  { imported, skipped, storedSecrets, missingSecrets }: ImportResult,
  { out }: Flags,
  output: Output,
): void {
  const tools = imported.map(({ savedAs, ...tool }) => ({
    ...tool,
    [out === undefined ? 'key' : 'file']: savedAs,
  }));
  output.print({ imported: tools, skipped, storedSecrets, missingSecrets }, [
    ...imported.map(
      (tool) =>
        `${tool.name}  ${describeRisk(tool)}  ${tool.effect}  ${tool.host}  ${out === undefined ? 'saved as a draft' : tool.savedAs}`,
    ),
    ...storedSecrets.map((name) => `Stored its key as the secret ${name}.`),
    ...missingSecrets.map((name) => `Store its key with "gatehouse secret set ${name}".`),
  ]);
  if (imported.length > 0)
    output.aside([
      out === undefined
        ? 'Review and publish in the Tools screen.'
        : 'Publish with "gatehouse tool add FILE --publish".',
    ]);
  for (const { id, reason } of skipped) fail(oneLine(`${id}: ${reason}`));
}
