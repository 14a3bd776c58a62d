import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord } from '#shared/is-record.ts';
import { readJsonc } from '#shared/jsonc.ts';
import { fieldsOf } from '../../base/json.ts';
import { codeOf } from '../../base/user-error.ts';
import { stringsOf } from '../config/document.ts';
import { geminiFolder, type Machine } from './locations.ts';

const SYSTEM_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli/settings.json',
  win32: 'C:\\ProgramData\\gemini-cli\\settings.json',
};

/** Gives, for a server's name, the setting that keeps Gemini CLI from loading it and the fix, or else null. */
export function geminiSwitches(config: { path: string; text: string }, machine: Machine) {
  const folder = geminiFolder(machine);
  const system =
    machine.environment.GEMINI_CLI_SYSTEM_SETTINGS_PATH ||
    (SYSTEM_SETTINGS[machine.platform] ?? '/etc/gemini-cli/settings.json');
  const others = [join(folder, 'settings.json'), system].filter((path) => path !== config.path);
  // The lists of all these files apply together.
  const lists = [config, ...others.map((path) => ({ path, text: textOf(path) }))].map(({ path, text }) => {
    const { allowed, excluded } = fieldsOf(fieldsOf(dataOf(text)).mcp);
    return { path, allowed: stringsOf(allowed), excluded: stringsOf(excluded) };
  });
  const enablementPath = join(folder, 'mcp-server-enablement.json');
  const enablement = dataOf(textOf(enablementPath));

  return (name: string): string | null => {
    for (const { path, allowed, excluded } of lists) {
      if (allowed.length > 0 && !allowed.includes(name))
        return `mcp.allowed in ${path} leaves out "${name}". Add it to that list.`;
      if (excluded.includes(name)) return `mcp.excluded in ${path} has "${name}". Take it out of that list.`;
    }
    if (!isRecord(enablement))
      return `${enablementPath} cannot be read, which disables every server. Fix it.`;
    return fieldsOf(enablement[name.toLowerCase().trim()]).enabled === false
      ? `"${name}" is disabled in ${enablementPath}. Run "gemini mcp enable ${name}".`
      : null;
  };
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR' ? '{}' : '';
  }
}

function dataOf(text: string): unknown {
  const read = readJsonc(text.replace(/^\uFEFF/, ''));
  return read.ok ? read.value : undefined;
}
