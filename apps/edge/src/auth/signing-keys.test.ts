import { errors, exportJWK, generateKeyPair, jwtVerify, SignJWT } from 'jose';
import { afterAll, afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Runtime, Settings } from '#runtime';
import { startUpstream } from '../../../../test/harness/peers/upstream.js';
import { ProviderUnavailable, SigningKeys } from './signing-keys.js';

async function signer(kid: string) {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const token = await new SignJWT({ sub: kid }).setProtectedHeader({ alg: 'ES256', kid }).sign(privateKey);
  return { token, jwk: { ...(await exportJWK(publicKey)), kid } };
}

const [provider, former, next] = await Promise.all([startUpstream(), signer('former'), signer('next')]);
const { log } = new Runtime(Settings.read({ TOOLGATE_LOG_LEVEL: 'silent' }), 'test');
let keys: SigningKeys;

const publish = (...signers: (typeof former)[]) =>
  provider.on('GET /keys', { body: { keys: signers.map(({ jwk }) => jwk) } });
const subjectOf = async ({ token }: typeof former) => (await jwtVerify(token, keys.find)).payload.sub;

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  provider.reset();
  publish(former);
  keys = new SigningKeys({ issuer: provider.url, jwksUrl: `${provider.url}/keys` }, log);
  await subjectOf(former);
});
afterEach(() => void vi.useRealTimers());
afterAll(() => provider.close());

it('learns a new key when a token names it, at most once in five seconds', async () => {
  publish(former, next);
  await expect(subjectOf(next)).rejects.toThrow(errors.JWKSNoMatchingKey);
  expect(provider.requests()).toHaveLength(1);

  vi.advanceTimersByTime(5000);
  expect([await subjectOf(next), await subjectOf(former)]).toEqual(['next', 'former']);
  expect(provider.requests()).toHaveLength(2);
});

it('stops trusting a withdrawn key within ten minutes', async () => {
  publish(next);
  vi.advanceTimersByTime(600_000);

  await expect(subjectOf(former)).rejects.toThrow(errors.JWKSNoMatchingKey);
  expect(await subjectOf(next)).toBe('next');
});

it('keeps the keys that it has when the provider fails to give a new one', async () => {
  provider.on('GET /keys', { status: 500 });
  vi.advanceTimersByTime(5000);

  await expect(subjectOf(next)).rejects.toThrow(ProviderUnavailable);
  expect(await subjectOf(former)).toBe('former');
});

it.each(['/shop/.well-known/openid-configuration', '/.well-known/oauth-authorization-server/shop'])(
  'finds the keys of a provider that describes itself only at %s',
  async (path) => {
    const issuer = `${provider.url}/shop`;
    provider.on('GET /{a}/{b}/{c}', { status: 404 });
    provider.on(`GET ${path}`, { body: { issuer, jwks_uri: `${provider.url}/keys` } });
    keys = new SigningKeys({ issuer }, log);

    expect(await subjectOf(former)).toBe('former');
  },
);
