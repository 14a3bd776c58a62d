import type { Program } from './make-plan.ts';

const REPLACED_VARIABLE =
  /^(?:XDG_(?:CONFIG|DATA|CACHE|STATE)_HOME|(?:NPM_CONFIG_|PIP_)?(?:HTTPS?_|ALL_|NO_?)?PROXY)$/i;

/** The program's variables, pointed at its own folders and its proxy. */
export function environmentOf(
  { command, own, grants }: Program,
  temp: string,
  proxyPort: number,
  preload: string,
): NodeJS.ProcessEnv {
  if (grants.wide) return { ...command.env, TMPDIR: temp };
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const proxies = ['http_proxy', 'https_proxy', 'all_proxy', 'npm_config_proxy', 'npm_config_https_proxy'];
  return {
    ...Object.fromEntries(Object.entries(command.env).filter(([name]) => !REPLACED_VARIABLE.test(name))),
    ...Object.fromEntries(
      proxies.flatMap((name) => [
        [name, proxy],
        [name.toUpperCase(), proxy],
      ]),
    ),
    // Chromium's way to say that loopback goes through the proxy too. To other programs it names no host.
    no_proxy: '<-loopback>',
    NODE_USE_ENV_PROXY: '1',
    NODE_OPTIONS: `--require ${JSON.stringify(preload)} ${command.env.NODE_OPTIONS ?? ''}`.trim(),
    npm_config_update_notifier: 'false',
    HOME: own.home,
    TMPDIR: temp,
  };
}
