import { validateHeaderName, validateHeaderValue } from 'node:http';
import { unescape } from 'node:querystring';
import type { Launch } from '#shared/upstream/server-config.ts';
import { UserError } from '../../../base/user-error.ts';

type RemoteLaunch = Exclude<Launch, { transport: 'stdio' }>;

export interface Endpoint {
  url: URL;
  headers: Headers;
  oauth: RemoteLaunch['oauth'];
}

export function endpointOf(launch: RemoteLaunch): Endpoint {
  const url = URL.parse(launch.url);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new UserError('has no valid URL. Give one that starts with https:// or http://.');
  const headers = new Headers();
  if (url.username || url.password) {
    const pair = unescape(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`);
    url.username = url.password = '';
  }
  for (const { name, value } of launch.headers) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value.trim());
    } catch {
      throw new UserError(
        `cannot be sent the header "${name}": its name or value holds a character that HTTP forbids.`,
      );
    }
    headers.set(name, value.trim());
  }
  return { url, headers, oauth: launch.oauth };
}
