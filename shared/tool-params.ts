import {
  exactNumbersIn,
  fitsDouble,
  isExactNumber,
  normalForm,
  numberOf,
  parseExact,
  simplified,
} from './exact-json.ts';
import { diffFields } from './field-diff.ts';
import { isRecord } from './is-record.ts';
import type { Arguments, Param, ParamType, ToolDefinition } from './tool-definition.ts';

const TYPES: Record<ParamType, { noun: string; holds: (value: unknown) => boolean }> = {
  STRING: { noun: 'a string', holds: (value) => typeof value === 'string' },
  INTEGER: {
    noun: 'an integer',
    holds: (value) =>
      isExactNumber(value) ? !normalForm(value.rawJSON).includes('e-') : Number.isInteger(value),
  },
  NUMBER: { noun: 'a number', holds: (value) => isExactNumber(value) || Number.isFinite(value) },
  BOOLEAN: { noun: 'true or false', holds: (value) => typeof value === 'boolean' },
  OBJECT: {
    noun: 'a JSON object',
    holds: isRecord,
  },
  ARRAY: { noun: 'a JSON array', holds: Array.isArray },
};

const MOST_VALUES_TOLD = 20;

const DECIMAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

export type ParsedValue = { ok: true; value: unknown } | { ok: false; problem: string };

/** Reads a test value, or what a person typed in a form, as the parameter's type. Blank leaves it out. */
export function parseParamText(type: ParamType, text: string | null): ParsedValue {
  if (text === null) return { ok: true, value: undefined };
  if (type === 'STRING') return { ok: true, value: text };
  const trimmed = text.trim();
  if (trimmed === '') return { ok: true, value: undefined };
  const json = DECIMAL.test(trimmed) ? asJsonNumber(trimmed) : trimmed;
  const value = jsonOrNothing(type === 'BOOLEAN' ? json.toLowerCase() : json);
  return TYPES[type].holds(value)
    ? { ok: true, value }
    : { ok: false, problem: `"${text}" is not ${TYPES[type].noun}` };
}

/** People also write `+1`, `007`, `.5` and `5.`. */
function asJsonNumber(decimal: string): string {
  return decimal
    .replace(/^\+/, '')
    .replace(/^(-?)0*(?=\d)/, '$1')
    .replace(/^(-?)\./, '$10.')
    .replace(/\.(?!\d)/, '');
}

function jsonOrNothing(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

/** What a test run takes if it is given no arguments. */
export function sampleArgumentsOf({ module, params, tests }: ToolDefinition): Arguments {
  if (!module) return testArgumentsOf(params);
  return tests.find(({ expectError }) => expectError === undefined)?.arguments ?? {};
}

/** The arguments that a tool's test values stand for. `findProblems` reports those that do not parse. */
export function testArgumentsOf(params: Param[]): Arguments {
  return Object.fromEntries(
    params.flatMap(({ name, type, testValue }) => {
      const parsed = parseParamText(type, testValue);
      return parsed.ok && parsed.value !== undefined ? [[name, simplified(parsed.value)]] : [];
    }),
  );
}

/** Models often send null for an optional parameter, so null counts as left out. */
export function argumentOf(args: Arguments, name: string): unknown {
  return Object.hasOwn(args, name) ? (args[name] ?? undefined) : undefined;
}

type JsonValue = string | number | boolean | null | JsonValue[] | { [key: string]: JsonValue };
type ValueTexts = Pick<Param, 'type' | 'enum' | 'default'>;

/** A parameter's `enum` and `default` as values of its type. Text that does not parse stays text, and is a problem. */
export function valueKeywordsOf({ type, enum: allowed, default: fallback }: ValueTexts): {
  enum?: JsonValue[];
  default?: JsonValue;
} {
  function valueOf(text: string): JsonValue {
    const parsed = parseParamText(type, text);
    return parsed.ok ? (simplified(parsed.value) as JsonValue) : text;
  }
  return {
    ...(allowed && { enum: allowed.map(valueOf) }),
    ...(fallback !== undefined && { default: valueOf(fallback) }),
  };
}

/** What the code gets for a parameter. */
export function bindingOf(param: Param, args: Arguments): unknown {
  return argumentOf(args, param.name) ?? valueKeywordsOf(param).default;
}

/** Starts with "must", if the parameter's `enum` leaves the value out. */
export function enumProblem(param: ValueTexts, value: unknown): string | undefined {
  const allowed = valueKeywordsOf(param).enum;
  if (!allowed || value === undefined) return undefined;
  const given = simplified(value);
  if (allowed.some((each) => diffFields(each, given).length === 0)) return undefined;
  const shown = allowed.slice(0, MOST_VALUES_TOLD).map((each) => JSON.stringify(each));
  return `must be one of ${shown.join(', ')}${allowed.length > shown.length ? ', and so on' : ''}`;
}

/** What is wrong with a call's arguments, in words that a model can act on. */
export function argumentProblems(params: Param[], args: Arguments): string[] {
  const names = params.map((param) => param.name);
  const known = names.length > 0 ? `the parameters are ${names.join(', ')}` : 'this tool takes none';
  const unknown = Object.keys(args).filter((name) => !names.includes(name));
  return [
    ...params.flatMap((param) => {
      const { name, type, required } = param;
      const value = argumentOf(args, name);
      if (value === undefined) return required ? [`"${name}" is required`] : [];
      if (!TYPES[type].holds(value)) return [`"${name}" must be ${TYPES[type].noun}`];
      const unlisted = enumProblem(param, value);
      if (unlisted) return [`"${name}" ${unlisted}`];
      const rounding = roundingProblem(value);
      return rounding === undefined ? [] : [`"${name}": ${rounding}`];
    }),
    ...unknown.slice(0, 5).map((name) => `"${name.slice(0, 64)}" is not a parameter (${known})`),
  ];
}

/** A sandboxed tool gets JavaScript numbers, and must never get another number than the one that was sent. */
export function roundingProblem(value: unknown): string | undefined {
  const number = exactNumbersIn(value).find((each) => !fitsDouble(each));
  return (
    number &&
    `JavaScript would change ${number.rawJSON.slice(0, 64)} to ${numberOf(number)}, so the tool needs it as a string or with fewer digits`
  );
}

export function inputSchemaOf(params: Param[]) {
  const required = params.filter((param) => param.required).map((param) => param.name);
  return {
    type: 'object' as const,
    properties: Object.fromEntries(params.map((param) => [param.name, propertySchemaOf(param)])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function propertySchemaOf(param: Param) {
  const { type, description } = param;
  return {
    type: type.toLowerCase(),
    ...(description !== '' && { description }),
    ...valueKeywordsOf(param),
    // Some clients reject the whole tool list over one array without `items`.
    ...(type === 'ARRAY' && { items: {} }),
  };
}
