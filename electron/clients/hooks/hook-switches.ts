import type { HookedClient } from '#shared/client-hooks.ts';
import { fieldsOf } from '../../base/json.ts';
import { stringsOf } from '../config/document.ts';
import type { ConfigText } from '../connect/config-text.ts';
import { ownHooksOf } from './hook-file.ts';
import { GEMINI_HOOK_NAME } from './hook-handlers.ts';

export interface Fault {
  problem: string;
  fix: string;
}

/** A setting of the user's that keeps Gatehouse's hooks from running. Connecting never changes one. */
export function switchedOff(client: HookedClient, file: ConfigText, config: ConfigText): Fault | null {
  const by = (
    setting: string,
    { place }: ConfigText,
    fix = 'Remove that setting, and restart the client.',
  ) => ({
    problem: `${setting} in ${place.path} turns the hooks off.`,
    fix,
  });
  if (client === 'claude-code' && file.data.disableAllHooks === true) return by('disableAllHooks', file);
  if (client === 'gemini-cli') {
    const { enabled, disabled } = fieldsOf(file.data.hooksConfig);
    if (enabled === false) return by('hooksConfig.enabled', file);
    if (stringsOf(disabled).includes(GEMINI_HOOK_NAME))
      return by(
        'hooksConfig.disabled',
        file,
        `Take "${GEMINI_HOOK_NAME}" out of that list, and restart the client.`,
      );
  }
  if (client !== 'codex') return null;
  const feature = ['hooks', 'codex_hooks'].find((name) => fieldsOf(config.data.features)[name] === false);
  if (feature !== undefined) return by(`features.${feature}`, config);
  const states = fieldsOf(fieldsOf(config.data.hooks).state);
  const isOff = ownHooksOf(file).some(({ event, keys: [, , group, , position] }) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return fieldsOf(states[[file.place.path, name, group, position].join(':')]).enabled === false;
  });
  return isOff ? by('hooks.state', config, "Run /hooks in Codex and enable Gatehouse's hooks.") : null;
}
