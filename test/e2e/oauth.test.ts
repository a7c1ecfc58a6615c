import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  failureOf,
  freePort,
  openStream,
  ORDERS_API,
  requestMcp,
  sendHttp,
  type Stack,
  startStack,
  startUpstream,
  until,
  type Upstream,
} from '../harness/index.js';
import {
  type IdentityProvider,
  REDIRECT_URL,
  startIdentityProvider,
} from '../harness/peers/identity-provider.js';
import { CLIENT_INFO } from '../harness/peers/raw-http.js';

let stack: Stack;
let upstream: Upstream;
let provider: IdentityProvider;
let stranger: IdentityProvider;
let origin: string;
let publicUrl: string;

const settings = (changes: object = {}) => ({
  issuer: provider.issuer,
  scopes: ['tools'],
  groups: { 'orders:read': 'true', 'orders:write': '"support" in claims.roles' },
  attributes: { userId: 'claims.sub', tenant: 'claims.tenant' },
  ...changes,
});
const addressOf = (gateway: string) => `${publicUrl}/api-gateway/${gateway}/mcp`;
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const tokenFor = (gateway: string, claims: object = {}, by = provider) =>
  by.sign({ sub: 'ann', aud: addressOf(gateway), scope: 'tools', ...claims });
const list = (gateway: string, token: string, headers = {}) =>
  requestMcp(stack.mcpUrl({ gateway }), 'tools/list', {}, { ...bearer(token), ...headers });
const call = (gateway: string, token: string, name = 'getOrder', edge = 0) =>
  requestMcp(
    stack.mcpUrl({ gateway, edge }),
    'tools/call',
    { name, arguments: { orderId: 'A1' } },
    bearer(token),
  );

async function configure(gateway: string, oauth: object | null): Promise<void> {
  await stack.admin.put(`/gateways/${gateway}`, { oauth });
  await stack.settle(gateway);
}

async function openGateway(gateway: string, changes: object = {}, upstreamSettings: object = {}) {
  await stack.importApi('orders', ORDERS_API, { gateway, baseUrl: upstream.url, ...upstreamSettings });
  await configure(gateway, settings(changes));
}

/** What an agent's host keeps for the official client between the steps of the flow. */
function clientStorage() {
  const kept: Record<string, any> = {};
  return {
    kept,
    redirectUrl: REDIRECT_URL,
    clientMetadata: { redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: 'none' },
    clientInformation: () => kept.client,
    saveClientInformation: (client: unknown) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens: unknown) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier: string) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (state: unknown) => void (kept.discovery = state),
    redirectToAuthorization: (url: URL) => void (kept.authorizationUrl = url),
  };
}

beforeAll(async () => {
  const port = String(await freePort());
  origin = `http://127.0.0.1:${port}`;
  publicUrl = `${origin}/tools`;
  [upstream, provider, stranger, stack] = await Promise.all([
    startUpstream(),
    startIdentityProvider({ ann: { roles: ['support'], tenant: 'north' }, bob: {} }),
    startIdentityProvider(),
    startStack({ edges: 0, env: { TOOLGATE_PUBLIC_URL: publicUrl } }),
  ]);
  await Promise.all([stack.startEdge({ TOOLGATE_PORT: port }), stack.startEdge()]);
  await openGateway('default', {}, { injectHeaders: { 'X-User': 'caller.attributes.userId' } });
  await openGateway('shop');
});

afterAll(() => Promise.all([stack.stop(), upstream.close(), provider.close(), stranger.close()]));

describe("the official client's flow, behind a path prefix", () => {
  it('signs a user in over Streamable HTTP, and their claims decide what they are', async () => {
    const authProvider = clientStorage();
    const transport = () => new StreamableHTTPClientTransport(new URL(`${publicUrl}/mcp`), { authProvider });
    const first = transport();
    await expect(new Client(CLIENT_INFO).connect(first)).rejects.toThrow(UnauthorizedError);
    await first.finishAuth(await provider.signIn(authProvider.kept.authorizationUrl, 'ann'));

    const client = new Client(CLIENT_INFO);
    await client.connect(transport());
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      'getOrder',
      'refund',
      'getResult',
    ]);
    await client.callTool({ name: 'refund', arguments: { orderId: 'A1' } });
    await client.close();

    const { headers } = upstream.requests('POST /refunds').at(-1)!;
    expect(headers['x-user']).toBe('ann');
    expect(headers.authorization).toBeUndefined();
    const { items } = await stack.admin.get('/gateways/default/calls?tool=refund');
    expect(items[0].caller).toBe(`default|${provider.issuer}|ann`);
  });

  it('signs a user in over SSE, and a claim that is missing grants nothing', async () => {
    const authProvider = clientStorage();
    const transport = () => new SSEClientTransport(new URL(`${addressOf('shop')}/sse`), { authProvider });
    const first = transport();
    await expect(new Client2025(CLIENT_INFO).connect(first)).rejects.toThrow('Unauthorized');
    await first.finishAuth((await provider.signIn(authProvider.kept.authorizationUrl, 'bob')).get('code')!);

    const client = new Client2025(CLIENT_INFO);
    await client.connect(transport());
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['getOrder', 'getResult']);
    await client.close();
  });
});

describe('metadata and challenges', () => {
  const WELL_KNOWN = '/.well-known/oauth-protected-resource';

  it('serves the metadata where the challenge says, and where RFC 9728 says', async () => {
    const { status, headers } = await requestMcp(addressOf('shop'), 'tools/list');
    const metadataUrl = `${publicUrl}${WELL_KNOWN}/api-gateway/shop/mcp`;
    expect([status, headers['www-authenticate']]).toEqual([
      401,
      `Bearer realm="toolgate", scope="tools", resource_metadata="${metadataUrl}"`,
    ]);
    for (const url of [metadataUrl, `${origin}${WELL_KNOWN}/tools/api-gateway/shop/mcp`]) {
      expect((await sendHttp(url)).json).toEqual({
        resource: addressOf('shop'),
        resource_name: 'shop',
        authorization_servers: [provider.issuer],
        scopes_supported: ['tools'],
        bearer_methods_supported: ['header'],
      });
    }
  });

  it('has none for a gateway that takes only keys', async () => {
    await configure('keys-only', null);
    expect((await sendHttp(`${publicUrl}${WELL_KNOWN}/api-gateway/keys-only/mcp`)).status).toBe(404);
    const { status, headers } = await list('keys-only', await tokenFor('keys-only'));
    expect([status, headers['www-authenticate']]).toEqual([
      401,
      'Bearer realm="toolgate", error="invalid_token"',
    ]);
  });

  it('asks for a scope that the token lacks', async () => {
    const { status, headers } = await list('shop', await tokenFor('shop', { scope: 'other' }));
    expect(status).toBe(403);
    expect(headers['www-authenticate']).toContain('error="insufficient_scope", scope="tools"');
  });
});

describe('tokens', () => {
  it('refuses each bad one alike, and records why', async () => {
    await openGateway('strict');
    const now = Math.floor(Date.now() / 1000);
    const claims = {
      iss: provider.issuer,
      sub: 'ann',
      aud: addressOf('strict'),
      scope: 'tools',
      exp: now + 600,
    };
    const cases: [string, string][] = [
      ['opaque', 'not a signed JWT'],
      [new UnsecuredJWT(claims).encode(), 'not signed with'],
      [await stranger.sign(claims), 'not signed with'],
      [await tokenFor('shop'), 'another audience'],
      [await tokenFor('strict', { iss: stranger.issuer }), 'another issuer'],
      [await tokenFor('strict', { exp: now - 2 }), 'expired'],
      [await tokenFor('strict', { exp: now - 600 }), 'expired'],
      [await tokenFor('strict', { exp: undefined }), 'no expiry'],
      [await tokenFor('strict', { nbf: now + 600 }), 'not valid yet'],
      [await tokenFor('strict', { sub: 'a\0b' }), 'no usable subject'],
      [await tokenFor('strict', { sub: undefined }), 'no usable subject'],
      [await tokenFor('strict', { cnf: { jkt: 'abc' } }), 'bound to a key'],
    ];
    const replies = await Promise.all(cases.map(([token]) => list('strict', token)));
    expect(new Set(replies.map(({ status, text }) => `${status} ${text}`)).size).toBe(1);
    expect(replies[0]!.headers['www-authenticate']).toContain('error="invalid_token"');

    const recorded = await until('the denials', async () => {
      const { items } = await stack.admin.get('/gateways/strict/denials');
      const ofTokens = items.filter(({ reason }: any) => reason.startsWith('The token'));
      return ofTokens.reduce((sum: number, { count }: any) => sum + count, 0) === cases.length && ofTokens;
    });
    for (const [, words] of cases) expect(recorded.map(({ reason }: any) => reason).join()).toContain(words);
    expect(recorded.find(({ reason }: any) => reason.includes('expired')).caller).toMatch(/\|ann$/);
  });

  it('takes one only as a bearer token, and beside keys', async () => {
    const token = await tokenFor('shop');
    expect((await list('shop', token)).status).toBe(200);
    expect((await sendHttp(`${addressOf('shop')}/sse?api_key=${token}`)).status).toBe(401);
    expect((await list('shop', (await stack.createKey({ gateway: 'shop' })).key)).status).toBe(200);
  });

  it('lets a token narrow its groups, but neither widen them nor delegate', async () => {
    const token = await tokenFor('shop');
    expect((await list('shop', token, { 'x-tool-group': 'orders:read' })).status).toBe(200);
    expect((await list('shop', token, { 'x-tool-group': 'orders:write' })).status).toBe(403);
    expect((await list('shop', token, { 'x-tool-context': '{"userId":"bob"}' })).status).toBe(403);
  });

  it('gives a subject one owner across tokens, and another on each gateway', async () => {
    const ownerOf = async (gateway: string, claims: object) =>
      (await list(gateway, await tokenFor(gateway, claims))).json.result._meta['toolgate/owner'];
    const owner = await ownerOf('shop', {});
    expect(await ownerOf('shop', { jti: 'second' })).toBe(owner);
    expect(new Set([owner, await ownerOf('shop', { sub: 'bob' }), await ownerOf('default', {})]).size).toBe(
      3,
    );
  });

  it('limits each subject across edges and tokens, apart from other subjects and gateways', async () => {
    const rateLimit = { calls: 3, perSeconds: 3600 };
    await Promise.all([openGateway('limited', { rateLimit }), openGateway('limited-too', { rateLimit })]);
    const statuses = [];
    for (let jti = 0; jti < 5; jti++) {
      statuses.push(
        (await call('limited', await tokenFor('limited', { jti: `${jti}` }), 'getOrder', jti % 2)).status,
      );
    }
    expect(statuses).toEqual([200, 200, 200, 429, 429]);
    expect((await call('limited', await tokenFor('limited', { sub: 'bob' }))).status).toBe(200);
    expect((await call('limited-too', await tokenFor('limited-too'))).status).toBe(200);
  });

  it('closes a stream when its token expires', async () => {
    const stream = await until('a stream', async () => {
      const token = await tokenFor('shop', { exp: Math.floor(Date.now() / 1000) + 2 });
      const opened = await openStream(`${addressOf('shop')}/sse`, { headers: bearer(token) });
      return opened.status === 200 && opened;
    });
    await until('the stream to end', () => stream.finished);
    expect(stream.text).toContain('event: endpoint');
  });
});

describe('settings', () => {
  it('takes a JWKS URL and an audience as given, without discovery', async () => {
    await openGateway('given', {
      issuer: stranger.issuer,
      jwksUrl: `${stranger.issuer}/jwks`,
      audience: 'api://given',
    });
    expect((await list('given', await tokenFor('given', { aud: 'api://given' }, stranger))).status).toBe(200);
    expect((await list('given', await tokenFor('given', {}, stranger))).status).toBe(401);
    expect(stranger.requests).toEqual(['/jwks']);
  });

  it('answers 503 while the keys cannot be fetched, and recovers', async () => {
    await openGateway('outage', { issuer: stranger.issuer });
    const token = await tokenFor('outage', {}, stranger);
    stranger.broken = true;
    expect(await list('outage', token)).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
    stranger.broken = false;
    await until('the recovery', async () => (await list('outage', token)).status === 200);
  });

  it('tells a connected agent of a new mapping, and closes its stream once tokens are no longer taken', async () => {
    await openGateway('changing');
    const stream = await openStream(`${addressOf('changing')}/sse`, {
      headers: bearer(await tokenFor('changing')),
    });
    await configure('changing', settings({ groups: { '*': 'true' } }));
    await until('the notice', () => stream.text.includes('tools/list_changed'));
    expect(stream.finished).toBe(false);
    await configure('changing', null);
    await until('the stream to end', () => stream.finished);
  });

  it('does not run a queued call after the settings change', async () => {
    const rateLimit = { calls: 1, perSeconds: 3600 };
    await openGateway('queued', { rateLimit });
    await stack.workers[0]!.stop('SIGTERM');
    const refunds = upstream.requests('POST /refunds').length;

    // The limit lets one of the two in, so the other's refusal shows that it waits.
    const token = await tokenFor('queued', { roles: ['support'] });
    const replies = [call('queued', token, 'refund'), call('queued', token, 'refund')];
    expect((await Promise.race(replies)).status).toBe(429);
    await configure('queued', settings({ groups: { 'orders:read': 'true' }, rateLimit }));
    await stack.startWorker();

    const queued = (await Promise.all(replies)).find(({ status }) => status === 200)!;
    expect(failureOf(queued.json.result)).toEqual({ code: 'NOT_STARTED', ran: 'no' });
    expect(queued.text).toContain('The rules of access changed');
    expect(upstream.requests('POST /refunds')).toHaveLength(refunds);
  });

  it.each([
    [{ groups: { basic: 'claims.' } }, 'oauth.groups.basic'],
    [{ groups: { basic: '"yes"' } }, 'true or false'],
    [{ attributes: { userId: 'caller.id' } }, 'oauth.attributes.userId'],
    [{ groups: undefined }, 'oauth.groups'],
    [{ issuer: 'example.com' }, 'oauth.issuer'],
    [{ scopes: ['two words'] }, 'oauth.scopes'],
  ])('refuses %j when it is saved', async (changes, words) => {
    const { status, text } = await stack.admin.request('PUT', '/gateways/shop', { oauth: settings(changes) });
    expect([status, text]).toEqual([400, expect.stringContaining(words)]);
  });
});
