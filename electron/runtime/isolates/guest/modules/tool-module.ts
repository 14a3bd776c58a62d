import { isRecord } from '#shared/is-record.ts';
import type * as api from '#shared/tool-api.ts';
import {
  filesMeantBy,
  inPlaceOfGlobal,
  isOwnFile,
  nodeImportProblem,
} from '../../../../base/tool-imports.ts';
import type { CompiledTool } from '../wire.ts';

const defineTool: typeof api.defineTool = (tool) => tool;

type Fields = Record<string, unknown>;
type Call = { args: Fields; secrets: Fields };
type Factory = (
  exports: Fields,
  require: (specifier: string) => unknown,
  module: { exports: Fields },
) => void;

/** The parts of Standard Schema that are used here. zod has them, and so do other libraries. */
interface Standard {
  validate(value: unknown): Promise<{ value?: unknown; issues?: { message: string; path?: unknown[] }[] }>;
  jsonSchema?: Record<'input' | 'output', (options: { target: string; libraryOptions: Fields }) => unknown>;
}

/** With a call, the tool runs. Without one, it returns its definition. */
export function toolOf(
  entry: string,
  files: Record<string, Factory>,
  bundle: Factory,
  zod: () => unknown,
  preloads: string[],
): CompiledTool {
  const { loadFile, loadPackage } = loaderOf(files, bundle, zod);
  const tool: CompiledTool = (call) => async () => {
    try {
      return await runOrDescribe(entry, loadFile(entry).default, call as Call | undefined);
    } catch (error) {
      if (error instanceof ReferenceError) {
        const instead = inPlaceOfGlobal(error.message.replace(/ is not defined$/, ''));
        if (instead !== undefined) error.message += ` in the sandbox. Use ${instead}.`;
      }
      throw error;
    }
  };
  tool.preload = () => preloads.forEach(loadPackage);
  return tool;
}

async function runOrDescribe(entry: string, tool: unknown, call: Call | undefined): Promise<unknown> {
  if (!isRecord(tool) || typeof tool.run !== 'function')
    throw new Error(`${entry} must have: export default defineTool({ name, description, input, run })`);
  const { input, output, run: _run, ...fields } = tool;
  if (!call) return { ...fields, input: schemaOf(input, 'input'), output: schemaOf(output, 'output') };
  const args = await checked(input, call.args, 'The arguments do not fit');
  const result: unknown = await Reflect.apply(tool.run, tool, [args, { secrets: call.secrets }]);
  return checked(output, result, 'The result does not fit the output');
}

function loaderOf(
  files: Record<string, Factory>,
  bundle: Factory,
  zod: () => unknown,
): { loadFile: (file: string) => Fields; loadPackage: (specifier: string) => unknown } {
  const loaded = new Map<Factory, { exports: Fields }>();
  const own = Object.create(globalThis, {
    defineTool: { value: defineTool },
    __esModule: { value: true },
  }) as Fields;
  let ownZod: unknown;

  function load(factory: Factory, require: (specifier: string) => unknown): Fields {
    const known = loaded.get(factory);
    if (known) return known.exports;
    const module = { exports: {} };
    loaded.set(factory, module);
    factory(module.exports, require, module);
    return module.exports;
  }

  function missing(specifier: string): never {
    throw new Error(
      nodeImportProblem(specifier) ??
        `"${specifier}" is not part of this tool. Install it beside the tool's file, load it with import and not require, and add the file with "gatehouse tool add".`,
    );
  }

  function loadPackage(specifier: string): unknown {
    if (specifier === 'gatehouse/tool') return own;
    const packages = load(bundle, missing);
    if (Object.hasOwn(packages, specifier)) return packages[specifier];
    return /^zod(?:\/v4)?$/.test(specifier) ? (ownZod ??= zod()) : missing(specifier);
  }

  function loadFile(file: string): Fields {
    return load(files[file] ?? missing(file), (specifier) => {
      if (!isOwnFile(specifier)) return loadPackage(specifier);
      const found = filesMeantBy(specifier, file).find((path) => path in files);
      if (found === undefined) throw new Error(`There is no file "${specifier}" to import`);
      return loadFile(found);
    });
  }
  return { loadFile, loadPackage };
}

function standardOf(schema: unknown): Standard | undefined {
  return schema === undefined || schema === null
    ? undefined
    : (schema as { '~standard'?: Standard })['~standard'];
}

function schemaOf(schema: unknown, side: 'input' | 'output'): unknown {
  const standard = standardOf(schema);
  if (!standard && isRecord(schema) && Object.values(schema).some(standardOf))
    throw new Error(`${side} must be one schema: put z.object(...) around it`);
  if (!standard) return schema;
  if (!standard.jsonSchema)
    throw new Error(
      `${side} cannot be turned into JSON Schema. Use zod 4.2 or later (not zod/mini), or give JSON Schema.`,
    );
  try {
    return standard.jsonSchema[side]({
      target: 'draft-2020-12',
      libraryOptions: { override: dropFlaggedPatterns },
    });
  } catch (cause) {
    const said = cause instanceof Error ? cause.message : String(cause);
    throw new Error(
      `${side}: ${said}${said.startsWith('Date ') ? '. Use z.iso.date() or z.iso.datetime().' : ''}`,
      { cause },
    );
  }
}

interface ZodNode {
  zodSchema: { def?: { checks?: { _zod: { def: { pattern?: unknown } } }[] } };
  jsonSchema: { pattern?: string; allOf?: { pattern?: string }[] };
}

/** JSON Schema has no flags, so the host would refuse "A" for /a/i. zod still checks the pattern in each call. */
function dropFlaggedPatterns({ zodSchema, jsonSchema }: ZodNode): void {
  for (const { _zod: check } of zodSchema.def?.checks ?? []) {
    const { pattern } = check.def;
    if (!(pattern instanceof RegExp) || !/[ims]/.test(pattern.flags)) continue;
    for (const part of [jsonSchema, ...(jsonSchema.allOf ?? [])])
      if (part.pattern === pattern.source) delete part.pattern;
  }
}

/** The host has checked the JSON Schema. A library's own schema may also refine or transform a value. */
async function checked(schema: unknown, value: unknown, failure: string): Promise<unknown> {
  const result = (await standardOf(schema)?.validate(value)) ?? { value };
  if (!result.issues) return result.value;
  const said = result.issues.map(({ path = [], message }) => {
    const field = path.map((part) => String(isRecord(part) ? part.key : part)).join('.');
    return field === '' ? message : `${field}: ${message}`;
  });
  throw new Error(`${failure}: ${said.join('; ')}`);
}
