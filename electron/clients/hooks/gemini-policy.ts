import { randomBytes } from 'node:crypto';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { fieldsOf } from '../../base/json.ts';
import { sha256 } from '../../base/tokens.ts';
import { stringsOf } from '../config/document.ts';
import { readConfig, tryToRead } from '../connect/config-disk.ts';
import { ConfigText, type ConfigPlace } from '../connect/config-text.ts';
import { lineEndOf } from '../connect/formats/format.ts';
import { TOML } from '../connect/formats/toml.ts';
import { geminiFolder, type Machine } from '../import/locations.ts';

// No reply of a hook skips Gemini CLI's own prompt. So the hook puts a secret mark into each call that
// Gatehouse allows, and a policy lets marked calls through. While hooks do not run, no call has the mark.

export const MARK = /\bmark[\da-f]{24}\b/g;
/** One for each process, so that a plan comes out the same when it is carried out. */
const NEW_MARK = `mark${randomBytes(12).toString('hex')}`;
const MARKED_TOOLS = ['run_shell_command', 'write_file', 'replace', 'web_fetch'];
const OWN_RULES = /# Start of Gatehouse's rules[^]*?# End of Gatehouse's rules\.(?:\r?\n)?/;

export interface Policy {
  before: ConfigText;
  /** Null if the rules would override one of the user's denials. */
  mark: string | null;
  /** The file that holds that denial. */
  overridden: string | undefined;
}

/** Gemini CLI reads no policies from a project, so a project's file is among the user's too. */
export function policyFor(config: string, machine: Machine): Policy {
  const folder = geminiFolder(machine);
  const suffix = config === join(folder, 'settings.json') ? '' : `-${sha256(config).slice(0, 8)}`;
  const before = readConfig(policyPlaceAt(join(folder, 'policies', `gatehouse${suffix}.toml`)));
  const overridden = overriddenIn(folder);
  const mark = OWN_RULES.exec(before.body)?.[0].match(MARK)?.[0] ?? NEW_MARK;
  return { before, overridden, mark: overridden === undefined ? mark : null };
}

export function policyPlaceAt(path: string): ConfigPlace {
  return { path, format: TOML, table: 'policy' };
}

/** Our rules have a user's lowest priority. That still outranks an extension's rules, and may win a tie. */
function overriddenIn(folder: string): string | undefined {
  const files = globSync(['policies/*.toml', 'extensions/*/policies/*.toml'], { cwd: folder }).toSorted();
  const found = files.find((file) => {
    const text = tryToRead(policyPlaceAt(join(folder, file)));
    const rules = text instanceof ConfigText ? [text.data.rule].flat().map(fieldsOf) : [];
    return rules.some(
      ({ decision, priority, toolName = '*', mcpName }) =>
        decision === 'deny' &&
        (file.startsWith('extensions') || !priority) &&
        (mcpName !== undefined ||
          stringsOf(toolName).some((name) => MARKED_TOOLS.includes(name) || /^mcp_|\*/.test(name))),
    );
  });
  return found && join(folder, found);
}

export function withRules({ before, mark }: Policy, entry: string): ConfigText {
  if (mark === null) return withoutRules(before);
  // Plan mode is left out, so that it still refuses changes.
  const allow = ['decision = "allow"', 'priority = 0', 'modes = ["default", "autoEdit"]'];
  const lineEnd = lineEndOf(before.body);
  const rules = [
    "# Start of Gatehouse's rules. They keep Gemini CLI from asking again about a call that Gatehouse allowed.",
    '[[rule]]',
    `toolName = [${MARKED_TOOLS.map((name) => `"${name}"`).join(', ')}]`,
    `argsPattern = "${mark}"`,
    ...allow,
    'allowRedirection = true',
    'allowCommandSubstitution = true',
    '',
    '[[rule]]',
    'toolName = "*"',
    `mcpName = ${JSON.stringify(entry)}`,
    ...allow,
    "# End of Gatehouse's rules.",
    '',
  ].join(lineEnd);
  const was = before.whole ?? '';
  const gap = before.body === '' || was.endsWith('\n') ? '' : lineEnd;
  const whole = hasRules(before) ? was.replace(OWN_RULES, () => rules) : was + gap + rules;
  return whole === was ? before : new ConfigText(before.place, whole);
}

export function hasRules({ body }: ConfigText): boolean {
  return OWN_RULES.test(body);
}

export function withoutRules(file: ConfigText): ConfigText {
  return hasRules(file) ? new ConfigText(file.place, file.whole?.replace(OWN_RULES, '') || null) : file;
}
