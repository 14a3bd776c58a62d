import { STATUS_CODES } from 'node:http';
import { resolve } from 'node:path';
import type { Grants } from '#shared/grants.ts';
import { matches } from '#shared/patterns.ts';
import { NO_FIXTURE, type Fixtures } from '#shared/tool-fixtures.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { checkRequest, type Hop } from '../network/guard.ts';
import type { Disk } from './files/disk.ts';
import { createScratchDisk } from './files/scratch-disk.ts';
import type { Answer, CommandRequest, FetchRequest } from './requests.ts';

/** Replies that match alike are given in turn, and the last of them again and again. */
function inTurn<Reply>(replies: Reply[] = []) {
  const used = new Set<Reply>();
  return (what: string, fits: (reply: Reply) => boolean): Reply => {
    const matching = replies.filter(fits);
    const reply = matching.find((each) => !used.has(each)) ?? matching.at(-1);
    if (reply === undefined) throw new Error(`${NO_FIXTURE} ${what}`);
    used.add(reply);
    return reply;
  };
}

/** The grants hold as in a real run, so that a test finds one that is missing. */
export function recordedFetch(
  { http }: Fixtures,
  grants: Grants,
): (hop: Hop, request: FetchRequest) => Answer {
  const next = inTurn(http);
  return (hop, { url: written, startIndex, maxLength }) => {
    const denial = checkRequest(hop, grants, null);
    if (denial) throw denial;
    const { href } = hop.url;
    const {
      status = 200,
      headers = {},
      body,
      json,
    } = next(
      `${hop.method} ${href}. Add one to its "http".`,
      ({ method = 'GET', url }) =>
        method.toUpperCase() === hop.method && (matches(url, href) || matches(url, written)),
    );
    const whole = Buffer.from(body ?? JSON.stringify(json) ?? '');
    const bytes = whole.subarray(startIndex, maxLength > 0 ? startIndex + maxLength : undefined);
    const truncated = startIndex + bytes.length < whole.length;
    const value = {
      status,
      statusText: STATUS_CODES[status] ?? '',
      url: href,
      headers: [
        ['content-type', json === undefined ? 'text/plain' : 'application/json'],
        ...Object.entries(headers).map(([name, text]) => [name.toLowerCase(), text]),
      ],
      truncated,
      nextStartIndex: truncated ? startIndex + bytes.length : null,
    };
    return { value, bytes, detail: `${status}, recorded` };
  };
}

export function recordedCommands({ commands }: Fixtures): (request: CommandRequest) => Answer {
  const next = inTurn(commands);
  return ({ program, args }) => {
    const line = [program, ...args].join(' ');
    const {
      code = 0,
      stdout = '',
      stderr = '',
    } = next(`the command ${line}. Add one to its "commands".`, ({ command }) => matches(command, line));
    return { value: { code, stdout, stderr }, detail: `exit code ${code}, recorded` };
  };
}

/** A disk in memory that holds only the test's files. */
export async function fixtureDisk({ files = {} }: Fixtures, root: string): Promise<Disk> {
  const disk = createScratchDisk({
    stat: async (path) => (isWithin(path, root) ? { kind: 'dir', size: 0, mtime: 0 } : null),
    read: () => Promise.reject(new Error('There is no such file')),
    list: async () => new Map(),
  });
  for (const [name, text] of Object.entries(files)) {
    const path = resolve(root, name);
    for (const folder of lineageOf(path).slice(0, -1))
      if (!(await disk.stat(folder))) await disk.makeFolder(folder);
    await disk.write(path, Buffer.from(text));
  }
  return disk;
}
