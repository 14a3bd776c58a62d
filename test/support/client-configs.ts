import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from './host.ts';

/** A made-up home or project folder. Each file is given as text, bytes or data for JSON. */
export function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}

/** The variables that keep a process from finding the developer's own configs. */
export function asUserIn(home) {
  const unset = [
    'APPDATA',
    'LOCALAPPDATA',
    'XDG_CONFIG_HOME',
    'CLAUDE_CONFIG_DIR',
    'CODEX_HOME',
    'COPILOT_HOME',
    'GEMINI_CLI_HOME',
    'OPENCODE_CONFIG',
    'OPENCODE_CONFIG_DIR',
  ];
  return { HOME: home, USERPROFILE: home, ...Object.fromEntries(unset.map((name) => [name, ''])) };
}
