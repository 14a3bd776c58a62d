import { settingOf } from '#shared/upstream/launch-secrets.ts';
import type { Launch, Setting } from '#shared/upstream/server-config.ts';
import { EntryProblem, fieldsOf, pairsOf, stringsOf, textOf, type Fields } from './document.ts';
import type { Variables } from './variables.ts';

/** Without a word that says SSE it is `http`, which falls back to SSE by itself. */
export function remoteLaunchOf(fields: Fields, transport: 'http' | 'sse', variables: Variables): Launch {
  const url = variables.convert(textOf(fields.httpurl ?? fields.serverurl ?? fields.url, 'the URL').trim());
  if (!/^(?:https?:\/\/\S|\$\{)/i.test(url))
    throw new EntryProblem('its URL must start with https:// or http://');
  const bearers = [...stringsOf(fields.bearertoken), ...stringsOf(fields.bearertokenenvvar).map(referenceTo)];
  const pairs = [
    ...pairsOf(fields.headers ?? fieldsOf(fields.requestinit).headers, 'headers'),
    ...pairsOf(fields.httpheaders, 'http_headers'),
    ...pairsOf(fields.envhttpheaders, 'env_http_headers').map(
      ([name, from]) => [name, referenceTo(from)] as const,
    ),
    ...bearers.map((token) => ['Authorization', `Bearer ${token}`] as const),
  ];
  const headers = new Map(
    pairs.map(([name, value]) => [name.toLowerCase(), headerOf(name, variables.convert(value))]),
  );

  const client = fieldsOf(fields.oauth ?? fields.auth);
  const oauth = Object.entries({
    clientId: textOf(client.clientid ?? '', 'the OAuth client id'),
    clientSecret: textOf(client.clientsecret ?? '', 'the OAuth client secret'),
    scope: stringsOf(client.scopes ?? client.scope ?? fields.scopes).join(' '),
  }).flatMap(([name, value]) => (value === '' ? [] : [[name, variables.convert(value)] as const]));
  return { transport, url, headers: [...headers.values()], oauth: Object.fromEntries(oauth) };
}

function headerOf(name: string, written: string): Setting {
  const value = written.replaceAll('\u00A0', ' ').trim();
  if (/[\r\n]/.test(value)) throw new EntryProblem(`the header ${name} holds a line break; remove it`);
  return settingOf(name, value);
}

/** The token itself, pasted where its variable's name belongs, would be shown as a name. */
function referenceTo(variable: string): string {
  const name = variable.replace(/^\$\{?|\}$/g, '');
  if (/^[A-Za-z_]\w*$/.test(name) && !settingOf('', name).secret) return `\${${name}}`;
  throw new EntryProblem(
    '"bearer_token_env_var" and "env_http_headers" take the name of a variable, not its value',
  );
}
