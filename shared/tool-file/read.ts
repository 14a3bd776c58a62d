import type { z } from 'zod';
import { isRecord } from '../is-record.ts';
import { readJsonc } from '../jsonc.ts';
import type { ToolDefinition } from '../tool-definition.ts';
import { describeProblems, findProblems, type Problem } from '../tool-problems.ts';
import { specSchema, type Spec } from './spec-schema.ts';

const MOST_TOOLS = 5000;
const MOST_VALUES = 200_000;
const MOST_LISTED = 20;
/** What an export writes, and what editors add. */
const BOOKKEEPING = /^(?:toolId|createTimestamp|updateTimestamp|\$schema)$/i;

export interface ToolFile {
  tools: ToolDefinition[];
  /** One for each tool that could not be read, or one for the whole file. A bad tool does not stop the others. */
  errors: string[];
  /** About fields that have no effect, in the tools that were read. */
  notes?: string[];
}

/** Reads one tool, an array of tools, or `{"toolSpecs": [...]}`. */
export function readToolFile(text: string): ToolFile {
  // As copied from a chat or a README. The line breaks stay, so that an error gives the right line.
  const json = readJsonc(text.replace(/^(\s*)```\w*([^]*)```\s*$/, '$1$2'), MOST_VALUES);
  if (!json.ok) return { tools: [], errors: [json.problem] };
  const { specs, besideTools } = specsIn(json.value);
  if (specs.length === 0)
    return {
      tools: [],
      errors: ['holds no tool: expected an object with name, code and codeType, or a list of them'],
    };
  if (specs.length > MOST_TOOLS)
    return { tools: [], errors: [`has ${specs.length} tools, and the limit is ${MOST_TOOLS}`] };

  const file: ToolFile = { tools: [], errors: [] };
  const notes =
    besideTools.length > 0
      ? [`only toolSpecs is read, so these fields have no effect: ${listed(besideTools)}`]
      : [];
  const names = new Set<string>();
  for (const [index, spec] of specs.entries()) {
    const { tool, problems, unknownFields = [] } = readTool(spec);
    if (tool && names.has(tool.name.toLowerCase()))
      problems.push({ field: 'name', message: 'an earlier tool in this file has it' });
    if (tool && problems.length === 0) {
      names.add(tool.name.toLowerCase());
      file.tools.push(tool);
      if (unknownFields.length > 0)
        notes.push(`${tool.name}: these fields are unknown, and have no effect: ${listed(unknownFields)}`);
    } else {
      const name =
        isRecord(spec) && typeof spec.name === 'string' && spec.name !== ''
          ? ` (${spec.name.slice(0, 64)})`
          : '';
      file.errors.push(
        `${specs.length > 1 ? `tool ${index + 1}${name}: ` : ''}${describeProblems(problems)}`,
      );
    }
  }
  return notes.length > 0 ? { ...file, notes } : file;
}

function listed(fields: string[]): string {
  const shown = fields.slice(0, MOST_LISTED).map((field) => field.slice(0, 80));
  return [...shown, ...(fields.length > MOST_LISTED ? [`and ${fields.length - MOST_LISTED} more`] : [])].join(
    ', ',
  );
}

export function readTool(spec: unknown): {
  tool?: ToolDefinition;
  problems: Problem[];
  unknownFields?: string[];
} {
  const parsed = specSchema.safeParse(spec, { error: plainMessage });
  if (!parsed.success)
    return { problems: parsed.error.issues.map(({ path, message }) => ({ field: fieldOf(path), message })) };
  const tool = definitionOf(parsed.data);
  return { tool, problems: findProblems(tool), unknownFields: unknownFieldsOf(parsed.data, tool) };
}

function unknownFieldsOf({ params, humanInTheLoop }: Spec, tool: ToolDefinition): string[] {
  const { mode: _mode, promptTemplate: _template, ...approvalFields } = humanInTheLoop;
  return [
    ...Object.keys(tool.extras).filter((key) => !BOOKKEEPING.test(key)),
    ...params.flatMap((param, index) =>
      Object.keys(param)
        .filter((key) => !Object.hasOwn(tool.params[index] ?? {}, key))
        .map((key) => `params[${index}].${key}`),
    ),
    ...Object.keys(approvalFields).map((key) => `humanInTheLoop.${key}`),
  ];
}

function specsIn(json: unknown): { specs: unknown[]; besideTools: string[] } {
  const wrapped = isRecord(json)
    ? Object.entries(json).find(([key]) => key.toLowerCase() === 'toolspecs')
    : undefined;
  return {
    specs: [wrapped ? wrapped[1] : json].flat().filter((spec) => spec !== null && spec !== undefined),
    besideTools:
      wrapped && isRecord(json)
        ? Object.keys(json).filter((key) => key !== wrapped[0] && !BOOKKEEPING.test(key))
        : [],
  };
}

function definitionOf(spec: Spec): ToolDefinition {
  const { name, description, category, tags, params, staticVariables, codeType, code, ...rest } = spec;
  // The writer's own record of level and state is recomputed, never trusted.
  const {
    sandboxOverrides: sandbox,
    humanInTheLoop,
    'x-gatehouse': own,
    toolSafety: _safety,
    draft: _draft,
    ...extras
  } = rest;
  const variables = new Map(
    staticVariables.flatMap((entry) => Object.entries(entry)).filter(([, value]) => value !== null),
  );
  return {
    name,
    description,
    category,
    tags,
    params: params.map((param) => ({
      name: param.name,
      type: param.type,
      required: param.required,
      description: param.description,
      testValue: param.testValue ?? null,
      ...(param.enum && { enum: param.enum }),
      ...(param.default !== undefined && { default: param.default }),
    })),
    variables: Array.from(variables, ([key, value]) => ({ name: key, value: String(value) })),
    codeType,
    code,
    ...(own.module && { module: own.module, inputSchema: own.inputSchema }),
    ...(own.outputSchema && { outputSchema: own.outputSchema }),
    grants: {
      networkMode: sandbox.networkMode,
      hostsAllow: sandbox.hostsAllow.map((host) => host.toLowerCase()),
      readOnly: own.readOnly,
      readPaths: own.readPaths,
      fileRead: sandbox.fileRead,
      fileWrite: sandbox.fileWrite,
      destructive: sandbox.destructive,
      fsBasePath: sandbox.fsBasePath === '' ? null : sandbox.fsBasePath,
      commands: own.commands,
    },
    approval: humanInTheLoop.mode === 'REQUIRED' ? 'human' : own.approval,
    approvalWaivedAt: null,
    promptTemplate: humanInTheLoop.promptTemplate,
    timeoutMs: own.timeoutMs ?? null,
    tests: own.tests,
    extras,
  };
}

const NOUNS: Record<string, string> = {
  string: 'text in quotes',
  boolean: 'true or false, without quotes',
  number: 'a number, without quotes',
  array: 'a list in [ ]',
  object: 'an object in { }',
  record: 'an object in { }',
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys')
    return `has no field ${issue.keys.map((key) => `"${key}"`).join(', ')}; check the spelling`;
  if (issue.code === 'invalid_value')
    return `${issue.input === undefined ? 'is required, and ' : ''}must be one of ${issue.values.join(', ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  return issue.input === undefined ? 'is required' : `must be ${NOUNS[issue.expected] ?? issue.expected}`;
}

function fieldOf(path: PropertyKey[]): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${String(key)}`))
    .join('');
}
