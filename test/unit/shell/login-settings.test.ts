import { X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getCACertificates, rootCertificates, setDefaultCACertificates } from 'node:tls';
import { expect, it, vi } from 'vitest';
import { adoptLoginSettings, trustCertificatesIn } from '../../../electron/app/login-settings.ts';
import { Connections } from '../../../electron/runtime/network/connections.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const login = vi.hoisted(() => ({}));
vi.mock('../../../electron/runtime/connections/stdio/login-environment.ts', () => ({
  loginEnvironment: () => new Promise((resolve) => setTimeout(resolve, 20, login)),
}));

const fingerprintsOf = (certificates) =>
  new Set(certificates.map((pem) => new X509Certificate(pem).fingerprint256));

it('takes the proxy, certificates and clients’ folders from the login shell, before the first request, unless the host has its own', async () => {
  const [usual, company] = rootCertificates;
  setDefaultCACertificates([usual]);
  const file = join(scratchFolder(), 'ca.pem');
  writeFileSync(file, `\uFEFF# Ours\n${company}\n`.replaceAll('\n', '\r\n'));
  for (const name of Object.keys(process.env))
    if (/proxy|^NODE_EXTRA_CA_CERTS$|^CODEX_HOME$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTP_PROXY', 'http://own.invalid');
  Object.assign(login, {
    https_proxy: 'http://login.invalid',
    http_proxy: 'http://login.invalid',
    NODE_EXTRA_CA_CERTS: file,
    CODEX_HOME: '/codex',
    LOGIN_TOKEN: 'secret',
  });

  adoptLoginSettings();

  const proxyFor = (url) => new Connections(undefined).proxyFor(new URL(url));
  expect(await proxyFor('https://example.invalid')).toBe('http://login.invalid');
  expect(await proxyFor('http://example.invalid')).toBe('http://own.invalid');
  expect([process.env.CODEX_HOME, process.env.LOGIN_TOKEN]).toEqual(['/codex', undefined]);
  expect(fingerprintsOf(getCACertificates('default'))).toEqual(fingerprintsOf([usual, company]));
});

it.each([
  ['is missing', null, /ENOENT/],
  ['holds no certificate', 'text', /no PEM certificate/],
])('says so and keeps the usual certificates if the file %s', (_name, text, cause) => {
  const file = join(scratchFolder(), 'ca.pem');
  if (text !== null) writeFileSync(file, text);
  const before = getCACertificates('default');
  using stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  trustCertificatesIn(file);
  expect(stderr).toHaveBeenCalledWith(expect.stringMatching(cause));
  expect(getCACertificates('default')).toEqual(before);
});
