import { isRecord } from '#shared/is-record.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import {
  describeLimit,
  LIMIT_NAMES,
  LIMIT_RANGES,
  UNITS,
  unitSizeOf,
  type LimitName,
} from '#shared/settings/host-settings.ts';
import {
  SETTING_SECTIONS,
  settingsSchema,
  type SettingSection,
  type SettingValues,
} from '#shared/settings/settings.ts';
import { UserError } from '../../base/user-error.ts';

/** `workspace`, `limits` or `limits.fetches`. */
export interface SettingKey {
  name: string;
  section: SettingSection;
  field?: string;
}

type ShownSettings = Record<SettingSection, unknown>;

/** Every key is there, and what is not set is null. */
export function withDefaultLimits(values: SettingValues): ShownSettings {
  const limits = Object.fromEntries(
    LIMIT_NAMES.map((name) => [name, values.limits[name] ?? DEFAULT_LIMITS[name]]),
  );
  const { sharedStore = null, sharedStoreCa = null } = values.limits;
  return { ...values, limits: { ...limits, sharedStore, sharedStoreCa } };
}

export const DEFAULTS = withDefaultLimits(settingsSchema.parse({}));

/** The keys that hold one value each. */
export const VALUE_KEYS = SETTING_SECTIONS.flatMap((section): SettingKey[] => {
  const fields = DEFAULTS[section];
  if (!isRecord(fields)) return [{ name: section, section }];
  return Object.keys(fields).map((field) => ({ name: `${section}.${field}`, section, field }));
});

export const SECTION_KEYS = SETTING_SECTIONS.map((section): SettingKey => ({ name: section, section }));

export function valueAt(values: ShownSettings, { section, field }: SettingKey): unknown {
  const fields: unknown = values[section];
  return field !== undefined && isRecord(fields) ? fields[field] : fields;
}

/** The key's whole section with that one value changed. Undefined leaves it to its default. */
export function sectionWith(values: SettingValues, { section, field }: SettingKey, value: unknown): unknown {
  const fields: unknown = values[section];
  return field !== undefined && isRecord(fields) ? { ...fields, [field]: value } : value;
}

export function limitOf({ section, field }: SettingKey): LimitName | undefined {
  return LIMIT_NAMES.find((name) => section === 'limits' && name === field);
}

export function describeValue(key: SettingKey, value: unknown): string {
  const limit = limitOf(key);
  if (limit) return describeLimit(limit, Number(value));
  if (value === null) return 'none';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** What the words after a key mean. The host judges the result. */
export function readValue(key: SettingKey, words: string[]): unknown {
  const text = words.join(' ').trim();
  const usual = valueAt(DEFAULTS, key);
  const limit = limitOf(key);
  if (limit) return readAmount(limit, text);
  if (key.section === 'limits') return text.toLowerCase() === 'none' ? undefined : text;
  if (text.toLowerCase() === 'none') return Array.isArray(usual) ? [] : null;
  if (key.field === 'days') return readCount(text.replace(/ ?d(ays?)?$/i, ''));
  if (key.field === 'megabytes')
    return readCount(text.replace(/ ?[MG]B$/i, '')) * (/GB$/i.test(text) ? 1024 : 1);
  if (key.name === 'telemetry.headers') return words.map(readHeader);
  if (Array.isArray(usual)) return words;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What is no whole number is given as one out of range, so that the host's answer names the range. */
function readCount(text: string): number {
  return /^\d+(?:,\d{3})*$/.test(text) ? Number(text.replaceAll(',', '')) : -1;
}

/** A size or a time must have its unit: "10" could be bytes as well as megabytes. */
function readAmount(name: LimitName, text: string): number {
  const { unit } = LIMIT_RANGES[name];
  if (!unit) return readCount(text);
  const fitting = name.endsWith('Bytes') ? (['KB', 'MB'] as const) : (['ms', 's', 'min'] as const);
  const [, amount, typed] = /^(\d+(?:,\d{3})*(?:\.\d+)?)\s*([a-z]+)$/i.exec(text) ?? [];
  const given = fitting.find((each) => each.toLowerCase() === typed?.toLowerCase());
  if (!amount || !given) {
    const example = `${DEFAULT_LIMITS[name] / unitSizeOf(name)}${unit}`;
    throw new UserError(`Give limits.${name} in ${fitting.join(' or ')}, such as ${example}.`);
  }
  return Math.round(Number(amount.replaceAll(',', '')) * UNITS[given]);
}

function readHeader(line: string): { name: string; value: string } {
  const [, name = line, value = ''] = /^([^:=]*)[:=](.*)$/.exec(line) ?? [];
  return { name, value };
}
