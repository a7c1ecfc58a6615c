import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { stackForSuite } from '../../harness/hooks.js';
import { textOf, until } from '../../harness/index.js';
import { openShop, READ, type Shop } from './shop.js';

const RESULT = 'x'.repeat(1_000_000);

const stack = stackForSuite();

const cutOff = () => stack.edges[0]!.logs.filter(({ msg }) => msg.startsWith('Cut off')).length;

/** Pipelines the calls on one connection, and reads nothing. */
async function sendUnread({ gateway, key }: Shop, orderIds: string[]) {
  const { host, hostname, port, pathname } = new URL(stack.mcpUrl({ gateway }));
  const socket = connect(Number(port), hostname)
    .pause()
    .on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  for (const [id, orderId] of orderIds.entries()) {
    const body = JSON.stringify({
      jsonrpc: '2.0',
      id,
      method: 'tools/call',
      params: { name: 'getOrder', arguments: { orderId } },
    });
    const headers = [
      `Host: ${host}`,
      `X-Api-Key: ${key.key}`,
      'Content-Type: application/json',
      `Content-Length: ${body.length}`,
    ];
    socket.write(`POST ${pathname} HTTP/1.1\r\n${headers.join('\r\n')}\r\n\r\n${body}`);
  }
  return socket;
}

async function largeShop(): Promise<Shop> {
  const shop = await openShop(stack, { maxResultBytes: 2_000_000, maxConcurrency: 4 });
  shop.upstream.on(READ, { body: RESULT });
  return shop;
}

const many = (count: number) => Array.from({ length: count }, () => 'large');

it('cuts off a client whose pipelined answers pile up behind a slow call', async () => {
  const shop = await largeShop();
  shop.upstream.hold('GET /orders/slow');
  const before = cutOff();

  const socket = await sendUnread(shop, ['slow', ...many(80)]);
  await until('the cut', () => cutOff() > before, { timeoutMs: 50_000 });

  await new Promise((resolve) => socket.resume().once('close', resolve));
  expect(socket.bytesRead).toBeLessThan(RESULT.length);
});

it('lets clients that stop reading share one allowance, and serves the others', async () => {
  const shop = await largeShop();
  const before = cutOff();

  await Promise.all([1, 2, 3, 4].map(() => sendUnread(shop, many(25))));
  await until('the cut', () => cutOff() > before, { timeoutMs: 50_000 });

  expect(textOf(await shop.read('large'))).toHaveLength(RESULT.length);
});
