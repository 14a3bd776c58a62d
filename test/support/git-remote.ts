import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A bare repository that takes pushes over HTTP. */
export async function startRemote(folder) {
  execFileSync('git', ['init', '-q', '--bare', folder]);
  const server = createServer((request, response) => {
    const isFirst = request.method === 'GET';
    const kind = isFirst ? 'advertisement' : 'result';
    response.setHeader('content-type', `application/x-git-receive-pack-${kind}`);
    if (isFirst) response.write('001f# service=git-receive-pack\n0000');
    const git = spawn('git', [
      'receive-pack',
      '--stateless-rpc',
      ...(isFirst ? ['--advertise-refs'] : []),
      folder,
    ]);
    request.pipe(git.stdin.on('error', () => {}));
    git.stdout.pipe(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const git = (...args) => execFileSync('git', ['-C', folder, ...args], { encoding: 'utf8' }).trim();
  return { host: `127.0.0.1:${server.address().port}`, git, branches: () => git('branch') };
}
