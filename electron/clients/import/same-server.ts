import { isDeepStrictEqual } from 'node:util';
import { packageOf, withPackageVersion } from '#shared/upstream/package-runner.ts';
import type { Launch, Setting } from '#shared/upstream/server-config.ts';
import { DEFAULT_PORT } from '../../base/port.ts';

/** Whether a stored launch is a client's, apart from a pinned version and from what is marked secret. */
export function isSameLaunch(inClient: Launch, stored: Launch): boolean {
  const pin = packageOf(inClient)?.exact === false ? packageOf(stored)?.version : null;
  return [inClient, ...(pin ? [withPackageVersion(inClient, pin)] : [])].some((launch) =>
    isDeepStrictEqual(essenceOf(launch), essenceOf(stored)),
  );
}

function essenceOf(launch: Launch) {
  const values = (settings: Setting[]) => new Map(settings.map(({ name, value }) => [name, value]));
  return launch.transport === 'stdio'
    ? [launch.command, launch.args, launch.cwd, values(launch.env)]
    : [launch.url, launch.oauth.clientId, values(launch.headers)];
}

/** Whether an entry leads to Gatehouse itself. Its name alone does not say so: any server could take it. */
export function isGatehouse(entry: string, launch: Launch, mcpUrl: string | undefined): boolean {
  if (launch.transport === 'stdio') {
    const words = [launch.command, ...launch.args];
    const program = words[words.indexOf('stdio') - 1] ?? '';
    return /(?:^|[\\/])gatehouse(?:@[\w.-]+|\.(?:js|cmd|exe))?$/i.test(program);
  }
  const port = /^http:\/\/(?:127\.0\.0\.1|localhost|\[::1\]):(\d+)\/mcp\/?$/i.exec(launch.url)?.[1];
  if (port === undefined) return false;
  return (
    [String(DEFAULT_PORT), URL.parse(mcpUrl ?? '')?.port].includes(port) ||
    /^gatehouse/i.test(entry) ||
    launch.headers.some(({ value }) => value.startsWith('Bearer gatehouse_'))
  );
}
