import { describe, expect, it, vi } from 'vitest';
import { Cancellation, type CancelReason } from '#contract';
import {
  connect,
  freezeClock,
  reply,
  startService,
  textOf,
  toolOf,
  type Responder,
  type Tool,
} from '../testing/service.js';

const WRITE = { readOnly: false };
const reset: Responder = (response) => response.socket?.resetAndDestroy();
const hangUp: Responder = (response) => response.socket?.end();
const cutShort: Responder = (response) =>
  response.writeHead(200, { 'content-length': 9 }).write('{', () => response.socket?.end());

async function repeat(times: number, tool: Tool): Promise<void> {
  for (let count = 0; count < times; count++) await tool();
}

describe('a write', () => {
  it.each([reset, hangUp, cutShort, reply(500)])(
    'is sent once, even as a GET on a used connection',
    async (fault) => {
      const service = await startService();
      const write = toolOf(connect(service.url), {}, WRITE);
      await write();
      service.respond = fault;

      const outcome = await write();
      expect(outcome.failure).toEqual({ code: 'UPSTREAM_ERROR', ran: 'maybe' });
      expect(textOf(outcome)).toContain('Check before repeating');
      expect(service.requests).toHaveLength(2);
    },
  );

  it('did not run when the connection is refused', async () => {
    const service = await startService();
    await service.stop();
    const outcome = await toolOf(connect(service.url), { method: 'POST' }, WRITE)();
    expect(outcome.failure).toEqual({ code: 'UPSTREAM_ERROR', ran: 'no' });
    expect(textOf(outcome)).not.toContain('127.0.0.1');
  });

  it('is never sent once it was reported as not run', async () => {
    const service = await startService();
    const upstream = connect(service.url);
    const cancellation = new Cancellation();
    const connecting = toolOf(upstream, { path: '/write' }, WRITE)({}, { cancellation });
    cancellation.cancel('cancelled');

    expect((await connecting).failure).toEqual({ code: 'CANCELLED', ran: 'no' });
    await repeat(3, toolOf(upstream));
    expect(service.requests.map(({ url }) => url)).not.toContain('/write');
  });

  it.each<[CancelReason, string, boolean]>([
    ['deadline', 'TIMEOUT', false],
    ['deadline', 'TIMEOUT', true],
    ['cancelled', 'CANCELLED', false],
  ])('is aborted on %s, and may have run', async (reason, code, drips) => {
    const service = await startService();
    const cancellation = new Cancellation();
    const aborted = new Promise((resolve) => {
      service.respond = (response) => {
        response.on('close', resolve);
        if (drips) response.write('{', () => cancellation.cancel(reason));
        else cancellation.cancel(reason);
      };
    });

    const outcome = await toolOf(connect(service.url), {}, WRITE)({}, { cancellation });
    expect(outcome.failure).toEqual({ code, ran: 'maybe' });
    expect(textOf(outcome)).toContain('Check before repeating');
    await aborted;
  });
});

describe('a read', () => {
  it('is retried after a connection failure', async () => {
    const service = await startService((response, request) => {
      (service.requests.length === 1 ? reset : reply(200, 'late'))(response, request);
    });
    expect(textOf(await toolOf(connect(service.url))())).toBe('late');
  });

  it.each<[string, Responder, number]>([
    ['resets', reset, 3],
    ['answers 503', reply(503, '', { 'retry-after': '0' }), 1],
    ['breaks off its answer', cutShort, 1],
    ['does not speak HTTP', (response) => response.socket?.end('SSH-2.0\r\n'), 1],
  ])('of an upstream that %s makes a bounded number of attempts', async (_, fault, attempts) => {
    const service = await startService(fault);
    expect((await toolOf(connect(service.url))()).failure?.code).toBe('UPSTREAM_ERROR');
    expect(service.requests).toHaveLength(attempts);
  });

  it('outlives the closing of its upstream, retries included', async () => {
    const service = await startService();
    const upstream = connect(service.url);
    service.respond = (response, request) => {
      void upstream.close();
      (service.requests.length === 1 ? reset : reply(200, 'done'))(response, request);
    };
    const read = toolOf(upstream);
    expect(textOf(await read())).toBe('done');
    await upstream.close();
    expect((await read()).failure?.ran).toBe('no');
  });
});

describe('the circuit breaker', () => {
  it('fails every tool fast once connections are refused, until a trial succeeds', async () => {
    freezeClock();
    const service = await startService();
    const upstream = connect(service.url);
    await service.stop();
    await repeat(5, toolOf(upstream, {}, WRITE));
    await service.restart();

    const other = toolOf(upstream);
    const outcome = await other();
    expect(outcome.failure).toEqual({ code: 'UPSTREAM_ERROR', ran: 'no' });
    expect(textOf(outcome)).toContain('circuit breaker');
    expect(service.requests).toEqual([]);

    vi.advanceTimersByTime(1000);
    await repeat(3, other);
    expect(service.requests).toHaveLength(3);
  });

  it('stops only the tool that hangs, and admits one trial after each pause', async () => {
    freezeClock();
    let cancellation = new Cancellation();
    const service = await startService((response, { url }) =>
      url === '/slow' ? cancellation.cancel('deadline') : response.end(),
    );
    const upstream = connect(service.url);
    const slow = toolOf(upstream, { path: '/slow' });
    const timeOut: Tool = () => slow({}, { cancellation: (cancellation = new Cancellation()) });

    await repeat(8, timeOut);
    expect(service.requests).toHaveLength(5);
    vi.advanceTimersByTime(1000);
    await repeat(3, timeOut);
    expect(service.requests).toHaveLength(6);
    expect((await toolOf(upstream)()).failure).toBeUndefined();
  });

  it('is not opened by answers or by callers who cancel', async () => {
    const service = await startService(reply(500));
    const tool = toolOf(connect(service.url));
    await repeat(6, tool);
    await repeat(6, () => {
      const cancellation = new Cancellation();
      service.respond = () => cancellation.cancel('cancelled');
      return tool({}, { cancellation });
    });
    expect(service.requests).toHaveLength(12);
  });
});

it.each([
  [204, '2'],
  [304, '50000000'],
])('takes a %i for whole, whatever length it names', async (status, length) => {
  const service = await startService(reply(status, '', { 'content-length': length }));
  expect(textOf(await toolOf(connect(service.url), {}, WRITE)())).toMatch(
    /^The upstream answered HTTP (204 No Content|304 Not Modified)/,
  );
});
