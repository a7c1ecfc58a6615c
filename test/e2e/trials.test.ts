import { beforeAll, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import { MODES, ORDERS_API, sendHttp, until } from '../harness/index.js';

const GATEWAY = '/gateways/default';

describe.each(MODES)('trying a tool, %s', (mode) => {
  const stack = stackForSuite({ mode });
  const upstream = upstreamForSuite();
  const trial = (tool: string, body: object, query = '') =>
    stack.admin.post(`${GATEWAY}/tools/${tool}/try${query}`, body);

  beforeAll(async () => {
    await stack.importApi('orders', ORDERS_API, {
      baseUrl: `${upstream.url}/v1`,
      secretHeaders: { 'X-Token': 'header-secret-value' },
      secretQuery: { sig: 'query-secret-value' },
      basic: { username: 'gateway', password: 'basic-secret-value' },
      injectHeaders: { 'X-Call': 'callId' },
    });
  });

  it('shows the request that the service received, but for its secrets', async () => {
    const reply = await trial('refund', { arguments: { orderId: 'A17', reason: 'zerbrochen ü' } });

    const [received] = upstream.requests('POST /v1/refunds');
    expect(reply.result.failure).toBeUndefined();
    expect(reply.request).toMatchObject({
      method: 'POST',
      url: `${upstream.url}/v1/refunds?sig=REDACTED`,
      body: received!.body.toString(),
      bodyBytes: received!.body.length,
    });
    const { host: _host, connection: _connection, 'content-length': _length, ...sent } = received!.headers;
    const shown = Object.fromEntries(
      reply.request.headers.map(({ name, value }: any) => [name.toLowerCase(), value]),
    );
    expect(shown).toEqual({ ...sent, 'x-token': 'REDACTED', authorization: 'Basic REDACTED' });
    expect(sent['x-call']).toBe(reply.callId);
    expect(JSON.stringify(reply)).not.toContain('secret-value');
  });

  it('sends and records nothing in a dry run, and keeps a 64-bit number whole', async () => {
    const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer', format: 'int64' } };
    await stack.admin.put(`${GATEWAY}/upstreams/orders/tools/getParcel`, {
      method: 'GET',
      path: '/parcels/{id}',
      description: 'A parcel',
      parameters: [id],
    });
    const { json } = await sendHttp(`${stack.admin.url}/api${GATEWAY}/tools/getParcel/try?dryRun=true`, {
      method: 'POST',
      headers: { authorization: `Bearer ${stack.admin.token}`, 'content-type': 'application/json' },
      body: '{"arguments":{"id":9007199254740993}}',
    });

    expect(json).toMatchObject({ callId: null, result: null });
    expect(json.request.url).toContain('/v1/parcels/9007199254740993?');
    expect(upstream.requests('GET /v1/parcels/{id}')).toEqual([]);
  });

  it('calls as a key, and records the operator behind it', async () => {
    const key = await stack.createKey({ name: 'reader', groups: ['orders:read'], delegates: ['userId'] });
    const body = { keyId: key.id, arguments: { orderId: 'A17' }, attributes: { userId: 'u7' } };

    const { callId } = await trial('getOrder', body);
    const call = await until('its audit row', async () => {
      const { status, json } = await stack.admin.request('GET', `${GATEWAY}/calls/${callId}`);
      return status === 200 && json;
    });
    expect(call).toMatchObject({ caller: key.id, callerName: 'reader', status: 'succeeded' });
    expect((await stack.admin.get('/changes')).items[0]).toMatchObject({
      actor: 'admin',
      action: 'tool.try',
      target: 'getOrder',
      details: { callId, keyId: key.id },
    });
    expect(await trial('refund', body)).toMatchObject({
      request: null,
      result: { failure: { code: 'TOOL_NOT_FOUND' } },
      reason: expect.stringContaining('groups'),
    });
  });

  it('refuses a key that is revoked, and attributes that a key does not delegate', async () => {
    const { id: keyId } = await stack.createKey();
    const statusOf = async (body: object) =>
      (await stack.admin.request('POST', `${GATEWAY}/tools/getOrder/try`, body)).status;

    expect(await statusOf({ keyId, attributes: { role: 'boss' } })).toBe(400);
    await stack.admin.delete(`${GATEWAY}/keys/${keyId}`);
    expect(await statusOf({ keyId })).toBe(409);
    expect(await statusOf({ keyId: crypto.randomUUID() })).toBe(404);
  });

  it('waits for approval like any other call', async () => {
    await stack.admin.patch(`${GATEWAY}/tools/refund`, { approval: true });
    const before = upstream.requests('POST /v1/refunds').length;

    const { callId, needsApproval, result } = await trial('refund', { arguments: { orderId: 'A18' } });

    expect(needsApproval).toBe(true);
    expect(result.meta['toolgate/pending']).toEqual({ callId });
    expect(upstream.requests('POST /v1/refunds')).toHaveLength(before);
  });
});
