import { findCredentials } from '../../scanning/credentials.ts';
import { kindOfName } from '../../scanning/named-credentials.ts';
import { holdsCredential, isMachineSetting } from '../connections/stdio/machine-settings.ts';

const OF_TOOLCHAINS =
  /^(?:PATH|LANG|LC_\w+|TZ|TERM|USER|LOGNAME|SHELL|CI|NO_COLOR|NODE_ENV|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOROOT|NVM_DIR|PYENV_(?:ROOT|VERSION)|VOLTA_HOME|PLAYWRIGHT_BROWSERS_PATH)$/;
/** These name what is not in the sandbox. */
const OF_THE_OUTSIDE = /^(?:GATEHOUSE_\w+|SSH_AUTH_SOCK|DBUS_\w+|NODE_OPTIONS|NODE_CHANNEL_\w+)$/;

type Variables = Record<string, string | undefined>;

/** Only known ones, since a client's environment holds its API key and perhaps the project's `.env`. */
export function variablesForAgent(env: Variables): Record<string, string> {
  return keep(env, (name) => OF_TOOLCHAINS.test(name) || isMachineSetting(name));
}

export function variablesForPerson(env: Variables): Record<string, string> {
  return keep(
    env,
    (name, value) =>
      !OF_THE_OUTSIDE.test(name) && !kindOfName(name) && findCredentials(value, name).length === 0,
  );
}

function keep(env: Variables, isWanted: (name: string, value: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && isWanted(name, value) && (name === 'PATH' || !holdsCredential(value))
        ? [[name, value]]
        : [],
    ),
  );
}
