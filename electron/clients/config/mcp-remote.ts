import { settingOf } from '#shared/upstream/launch-secrets.ts';
import type { Launch, Setting } from '#shared/upstream/server-config.ts';

const WRAPPER = /(?:^|[\\/])mcp-remote(?:@[\w.^~-]+|\.cmd)?$/;
const RUNNER_WORD =
  /(?:^|[\\/])(?:cmd|npx|bunx|pnpx|pnpm|yarn)(?:\.\w+)?$|^(?:\/c|dlx|-y|--yes|-q|--quiet)$/i;
/** A number is the port of its own sign-in callback. */
const WITHOUT_EFFECT = /^(?:--allow-http|--debug|--silent|\d+)$/;

/**
 * The server that `mcp-remote` stands in for, which Gatehouse can reach by itself. Null for any other launch,
 * and for a wrapper with an option or variable that a direct connection would lose.
 */
export function unwrapMcpRemote(launch: Launch): Launch | null {
  if (launch.transport !== 'stdio') return null;
  const words = [launch.command, ...launch.args];
  const start = words.findIndex((word) => !RUNNER_WORD.test(word));
  if (!WRAPPER.test(words[start] ?? '')) return null;

  const { env } = launch;
  const unused = new Set(env.map(({ name }) => name));
  function headerOf(name: string, template: string): Setting {
    let secret = false;
    // The wrapper fills these in from its own variables.
    const value = template.replace(/\$\{(\w+)\}/g, (reference, variable: string) => {
      const setting = env.find((own) => own.name === variable);
      unused.delete(variable);
      secret ||= setting?.secret ?? false;
      return setting?.value ?? reference;
    });
    return { name, value, secret: secret || settingOf(name, value).secret };
  }

  const headers: Setting[] = [];
  let url: string | undefined;
  let transport: 'http' | 'sse' = 'http';
  const rest = words.slice(start + 1).values();
  for (const word of rest) {
    if (word === '--header') {
      const [, name, template] = /^([\w-]+):\s*(.*)$/s.exec(rest.next().value ?? '') ?? [];
      if (name === undefined || template === undefined) return null;
      headers.push(headerOf(name, template));
    } else if (word === '--transport') transport = rest.next().value === 'sse-only' ? 'sse' : 'http';
    else if (url === undefined && /^https?:\/\//.test(word)) url = word;
    else if (!WITHOUT_EFFECT.test(word)) return null;
  }
  unused.delete('PATH');
  return url === undefined || unused.size > 0 ? null : { transport, url, headers, oauth: {} };
}
