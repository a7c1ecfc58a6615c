import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { createVhost, type Vhost } from '../../../../test/harness/index.js';
import { Link } from './link.js';

let vhost: Vhost;
beforeAll(async () => void (vhost = await createVhost()));
afterAll(() => vhost.drop());

async function open(url: string): Promise<Link> {
  const link = await Link.open({ url, queueType: 'classic' }, () => {});
  onTestFinished(() => link.close());
  return link;
}

it.each(['pässwörd密码', 'a#b/c@d:e%41+'])('logs in with the password %s', async (password) => {
  expect((await open(await vhost.addUser(password))).open).toBe(true);
});

it('makes a classic queue on a broker that refuses it a consumer timeout', async () => {
  const link = await open(vhost.url);
  const channels = Object.getPrototypeOf(Object.getPrototypeOf(link.publisher));
  const { assertQueue } = channels;
  // Any version refuses a classic queue a delivery limit, as 4.3.2 refuses it a consumer timeout.
  const declaring = vi.spyOn(channels, 'assertQueue').mockImplementation(function (this: unknown, ...given) {
    const [queue, options] = given as [string, { arguments: object }];
    const refused = 'x-consumer-timeout' in options.arguments && { 'x-delivery-limit': 1 };
    return assertQueue.call(this, queue, { ...options, arguments: { ...options.arguments, ...refused } });
  });
  onTestFinished(() => declaring.mockRestore());
  const queue = randomUUID();

  expect([await link.declare(queue), await link.declare(queue), link.open]).toEqual([true, false, true]);
  expect(declaring.mock.lastCall?.[1]).toMatchObject({ arguments: { 'x-overflow': 'reject-publish' } });
});
