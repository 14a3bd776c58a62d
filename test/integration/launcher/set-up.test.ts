import { expect, it } from 'vitest';
import { makeCheckout } from './scratch-checkout.ts';

const EVERYTHING = ['install', 'worker', 'host', 'window'];

async function makeBuiltCheckout() {
  const checkout = makeCheckout();
  await checkout.run();
  checkout.takeSteps();
  return checkout;
}

it("installs and builds a fresh clone once, leaving stdin and stdout to the user's command", async () => {
  const checkout = makeCheckout();

  const first = await checkout.run(['a b', '--json'], { stdin: 'typed' });
  expect(JSON.parse(first.stdout)).toMatchObject({ args: ['a b', '--json'], stdin: 'typed' });
  expect(checkout.takeSteps()).toEqual(EVERYTHING);

  expect(await checkout.run()).toMatchObject({ status: 0, stderr: '' });
  expect(checkout.takeSteps()).toEqual([]);
});

it('does each step once when several first runs start together', async () => {
  const checkout = makeCheckout();
  const runs = await Promise.all([checkout.run(), checkout.run(), checkout.run()]);
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0]);
  expect(checkout.takeSteps()).toEqual(EVERYTHING);
});

it('redoes only what a change made stale', async () => {
  const { write, remove, lock, run, takeSteps } = await makeBuiltCheckout();
  const stepsAfter = async (change) => {
    // After a run that finds nothing to do, the launcher goes by change times.
    await run();
    change();
    await run();
    return takeSteps();
  };

  expect(await stepsAfter(() => write('renderer/app.tsx', 'a'))).toEqual(['window']);
  expect(await stepsAfter(() => write('renderer/app.tsx', 'a'))).toEqual([]);
  expect(await stepsAfter(() => write('renderer/app.tsx', 'b'))).toEqual(['window']);
  expect(await stepsAfter(() => write('electron/runtime/pool.ts'))).toEqual(['worker', 'host']);
  expect(await stepsAfter(() => remove('dist/host'))).toEqual(['host']);
  expect(await stepsAfter(() => remove('dist/window/assets/part.js'))).toEqual(['window']);
  expect(await stepsAfter(() => write('node_modules/.package-lock.json', '{}'))).toEqual(['install']);
  expect(await stepsAfter(() => remove('node_modules/library'))).toEqual(['install']);
  expect(await stepsAfter(() => lock('2.0.0'))).toEqual(EVERYTHING);
});

it.each([
  ['fail-install', { status: 1, stderr: expect.stringContaining('npm ci failed') }],
  ['kill-install', { signal: 'SIGKILL' }],
])('installs again after %s', async (fault, outcome) => {
  const checkout = makeCheckout();
  checkout.write(fault);
  expect(await checkout.run()).toMatchObject({ stdout: '', ...outcome });

  checkout.remove(fault);
  expect(await checkout.run()).toMatchObject({ status: 0 });
  expect(checkout.takeSteps()).toEqual(['install', ...EVERYTHING]);
});

it('does not run old code when the build fails', async () => {
  const checkout = await makeBuiltCheckout();
  checkout.write('electron/host.ts');
  checkout.write('fail-host');
  expect(await checkout.run()).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('a syntax error'),
  });
});

it('neither installs nor builds in an installed package', async () => {
  const checkout = await makeBuiltCheckout();
  for (const path of ['scripts/build.ts', 'package-lock.json', 'node_modules']) checkout.remove(path);
  expect(await checkout.run()).toMatchObject({ status: 0, stderr: '' });
});

it('says so when a package was packed without a build', async () => {
  const checkout = makeCheckout();
  checkout.remove('scripts/build.ts');
  expect(await checkout.run()).toMatchObject({ status: 1, stderr: expect.stringContaining('npm run build') });
});

it("builds for `npm pack` and for another folder's install, but not after the checkout's own", async () => {
  const checkout = makeCheckout();
  const stepsOf = async (command, typedIn) => {
    await checkout.run([], {
      script: 'scripts/prepare.js',
      env: { npm_command: command, INIT_CWD: typedIn },
    });
    return checkout.takeSteps();
  };
  expect(await stepsOf('ci', checkout.root)).toEqual([]);
  expect(await stepsOf('pack', checkout.root)).toEqual(EVERYTHING);
  checkout.remove('dist/host');
  expect(await stepsOf('install', `${checkout.root}-other`)).toEqual(['host']);
});

it('runs `npm start` in the folder where it was typed', async () => {
  const checkout = makeCheckout();
  const { stdout } = await checkout.run(['start', 'tool'], {
    script: 'scripts/run.js',
    env: { INIT_CWD: checkout.root },
  });
  expect(JSON.parse(stdout)).toMatchObject({ args: ['tool'], cwd: checkout.root });
});
