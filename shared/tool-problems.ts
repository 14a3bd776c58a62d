import { readCommandGrant } from './command-grants.ts';
import type { Grants } from './grants.ts';
import { isDeeperThan } from './is-deeper-than.ts';
import { describeBytes, MB } from './limits.ts';
import { secretNameProblem, secretNamesOf } from './secret-names.ts';
import type { Param, ToolDefinition } from './tool-definition.ts';
import { enumProblem, parseParamText, roundingProblem } from './tool-params.ts';

export const CONFIRM_TOOL_NAME = 'confirm_action';
const LONGEST_TIMEOUT_MS = 600_000;

export const LARGEST_MODULE = 4 * MB;
export const DEEPEST_DEFINITION = 128;

const MOST_TOLD = 20;

export interface Problem {
  /** As the tool file spells it: `params[1].testValue`. */
  field: string;
  message: string;
}

/** What stops a tool from running, short of its syntax, which the sandbox judges. */
export function findProblems(tool: ToolDefinition): Problem[] {
  const checks: Check[] = [
    ['name', nameProblem(tool.name)],
    ['code', codeProblem(tool.code)],
    ...bindingChecks(tool),
    ...moduleChecks(tool),
    ...grantChecks(tool.grants),
    ['x-gatehouse.timeoutMs', timeoutProblem(tool.timeoutMs)],
  ];
  return checks.flatMap(([field, message]) => (message === undefined ? [] : [{ field, message }]));
}

export function describeProblems(problems: Problem[]): string {
  const told = problems
    .slice(0, MOST_TOLD)
    .map(({ field, message }) => (field === '' ? message : `${field}: ${message}`));
  const more = problems.length - told.length;
  return [...told, ...(more > 0 ? [`and ${more} more problems`] : [])].join('; ');
}

type Check = [field: string, problem: string | undefined];

function nameProblem(name: string): string | undefined {
  if (name === '') return 'give the tool a name';
  if (!/^[\w.-]{1,64}$/.test(name))
    return 'use up to 64 letters, digits, ".", "_" or "-": MCP clients refuse other names';
  return name.toLowerCase() === CONFIRM_TOOL_NAME
    ? `${CONFIRM_TOOL_NAME} is Gatehouse's own tool; pick another name`
    : undefined;
}

export const JAVA_REPLACEMENTS =
  'use fetch for HTTP, safety.fs for files, safety.exec for programs, safety.parser for HTML, XML, YAML and CSV, and crypto for hashes';

// Strings and comments come first, so that a mention inside one is passed over.
const JAVA_CALL =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?|(\bJava\s*\.\s*type\b)/g;

function codeProblem(code: string): string | undefined {
  if (code.trim() === '') return 'write the code that the tool runs';
  const call = code.includes('Java')
    ? code.matchAll(JAVA_CALL).find((match) => match[1] !== undefined)
    : undefined;
  if (!call) return undefined;
  const line = code.slice(0, call.index).split('\n').length;
  return `line ${line} uses Java.type, and Gatehouse has no Java: ${JAVA_REPLACEMENTS}`;
}

const RESERVED_WORDS = new Set(
  `await break case catch class const continue debugger default delete do else enum export extends false finally for
   function if import in instanceof new null return super switch this throw true try typeof var void while with
   __proto__`.split(/\s+/),
);

function bindingProblem(name: string, earlier: Set<string>): string | undefined {
  if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) || RESERVED_WORDS.has(name)) {
    return `"${name}" cannot be a JavaScript variable, so the code could not read it; use a name such as userId`;
  }
  if (earlier.has(name)) return `"${name}" is already the name of a parameter or variable`;
  earlier.add(name);
  return undefined;
}

function valueProblem(param: Param, text: string | null): string | undefined {
  const parsed = parseParamText(param.type, text);
  return parsed.ok ? enumProblem(param, parsed.value) : parsed.problem;
}

/** For a default or an allowed value, which cannot be left out as a test value can. */
function fixedValueProblem(param: Param, text: string): string | undefined {
  const parsed = parseParamText(param.type, text);
  if (!parsed.ok) return parsed.problem;
  if (parsed.value === undefined) return 'give a value, or remove it';
  return roundingProblem(parsed.value) ?? enumProblem(param, parsed.value);
}

function allowedValuesProblem({ enum: allowed, ...param }: Param): string | undefined {
  if (allowed?.length === 0) return 'list at least one value, or remove it';
  return allowed?.map((text) => fixedValueProblem(param, text)).find(Boolean);
}

function bindingChecks({ params, variables }: ToolDefinition): Check[] {
  const names = new Set<string>();
  return [
    ...params.flatMap((param, index): Check[] => [
      [`params[${index}].name`, bindingProblem(param.name, names)],
      [`params[${index}].enum`, allowedValuesProblem(param)],
      [
        `params[${index}].default`,
        param.default === undefined ? undefined : fixedValueProblem(param, param.default),
      ],
      [`params[${index}].testValue`, valueProblem(param, param.testValue)],
    ]),
    ...variables.map((variable, index): Check => [
      `staticVariables[${index}]`,
      bindingProblem(variable.name, names) ??
        secretNamesOf({ variables: [variable] })
          .map(secretNameProblem)
          .find(Boolean),
    ]),
  ];
}

function moduleChecks({ code, module, inputSchema, outputSchema }: ToolDefinition): Check[] {
  if (!module) return [];
  const size = [code, module.bundle, ...Object.values(module.files)].reduce(
    (sum, { length }) => sum + length,
    0,
  );
  const objectProblem = (schema?: Record<string, unknown>) => {
    if (isDeeperThan(schema, DEEPEST_DEFINITION)) return `is nested over ${DEEPEST_DEFINITION} levels deep`;
    return schema && schema.type !== 'object' ? 'must describe an object, as MCP requires' : undefined;
  };
  return [
    [
      'code',
      size > LARGEST_MODULE
        ? `is over the limit of ${describeBytes(LARGEST_MODULE)} with its imports`
        : undefined,
    ],
    ['input', objectProblem(inputSchema)],
    ['output', objectProblem(outputSchema)],
  ];
}

const HOST_ENTRY =
  /^(?:\*|(?:(?:\*\.)?[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*\.?|\[[\da-f:.]+\])(?::\d{1,5})?|[\da-f]*:[\da-f]*:[\da-f:.]*)$/iu;

function grantChecks({ hostsAllow, readPaths, commands, fsBasePath }: Grants): Check[] {
  return [
    ...hostsAllow.map((host, index): Check => [
      `sandboxOverrides.hostsAllow[${index}]`,
      HOST_ENTRY.test(host)
        ? undefined
        : `"${host}" is not a host: write api.example.com, *.example.com or *, with no scheme or path`,
    ]),
    [
      'sandboxOverrides.fsBasePath',
      fsBasePath?.trim() === '' ? 'name a folder, or leave it out for the workspace' : undefined,
    ],
    ...readPaths.map((path, index): Check => [
      `x-gatehouse.readPaths[${index}]`,
      path.startsWith('/') ? undefined : `"${path}" is not a URL path: start it with /, as in /v1/search`,
    ]),
    ...commands.map((entry, index): Check => [
      `x-gatehouse.commands[${index}]`,
      readCommandGrant(entry).problem,
    ]),
  ];
}

function timeoutProblem(timeoutMs: number | null): string | undefined {
  if (timeoutMs === null || (Number.isInteger(timeoutMs) && timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS))
    return undefined;
  return `give a whole number of milliseconds from 1 to ${LONGEST_TIMEOUT_MS}`;
}
