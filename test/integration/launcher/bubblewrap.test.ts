import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { makeCheckout } from './scratch-checkout.ts';

const NPM_RUN = { script: 'scripts/run.js' };
const INSTALL = expect.stringContaining('sudo apt install bubblewrap');

describe.runIf(process.platform === 'linux')('with no bubblewrap on PATH', () => {
  function withoutBubblewrap() {
    const checkout = makeCheckout();
    checkout.remove('path/bwrap');
    return { ...checkout, fetches: () => checkout.takeSteps().filter((step) => step === 'bwrap').length };
  }

  it("gets it once and names it to the host, until the system's own is installed", async () => {
    const checkout = withoutBubblewrap();
    const named = async () => JSON.parse((await checkout.run()).stdout).bwrap;
    const cached = join(checkout.root, 'cache/gatehouse/bubblewrap/bin/bwrap');
    expect([await named(), await named(), checkout.fetches()]).toEqual([cached, cached, 1]);
    checkout.write('path/bwrap');
    expect(await named()).toBeUndefined();
  });

  it('without micromamba, npm start says what to install and goes on, and npm test stops', async () => {
    const checkout = withoutBubblewrap();
    checkout.remove('path/micromamba');
    expect(await checkout.run(['test'], NPM_RUN)).toMatchObject({ status: 1, stderr: INSTALL });
    expect(checkout.takeSteps()).toEqual([]);
    expect(await checkout.run(['start'], NPM_RUN)).toMatchObject({ status: 0, stderr: INSTALL });
  });

  it('does not use a failed download, and only npm test repeats it at once', async () => {
    const checkout = withoutBubblewrap();
    checkout.write('fail-bwrap');
    expect(await checkout.run(['start'], NPM_RUN)).toMatchObject({ status: 0, stderr: INSTALL });
    expect(JSON.parse((await checkout.run()).stdout).bwrap).toBeUndefined();
    expect(checkout.fetches()).toBe(1);
    expect(await checkout.run(['test'], NPM_RUN)).toMatchObject({ status: 1, stderr: INSTALL });
    expect(checkout.fetches()).toBe(1);
  });

  it('goes on if the cache folder cannot be made', async () => {
    const checkout = withoutBubblewrap();
    checkout.write('cache');
    expect(await checkout.run(['start'], NPM_RUN)).toMatchObject({ status: 0, stderr: INSTALL });
  });

  it('npm test stops with the fix if the one that it gets is refused its namespaces', async () => {
    const checkout = withoutBubblewrap();
    checkout.write('refused', '#!/bin/sh\necho "setting up uid map: Permission denied" >&2\nexit 1\n');
    const env = { GATEHOUSE_BWRAP: join(checkout.root, 'refused') };
    expect(await checkout.run(['test'], { ...NPM_RUN, env })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/uid map.*apparmor_parser/),
    });
  });
});
