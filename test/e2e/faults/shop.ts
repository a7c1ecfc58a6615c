import { randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import {
  type Key,
  ORDERS_API,
  postMcp,
  type Stack,
  startUpstream,
  STATELESS_META,
  statelessHeaders,
  until,
  type Upstream,
} from '../../harness/index.js';

export const READ = 'GET /orders/{orderId}';
export const WRITE = 'POST /refunds';

export const UNKNOWN = { code: 'OUTCOME_UNKNOWN', ran: 'maybe' };
export const NOT_STARTED = { code: 'NOT_STARTED', ran: 'no' };
export const OVERLOADED = { code: 'OVERLOADED', ran: 'no' };

export interface CallOptions {
  edge?: number;
  key?: Key;
  headers?: Record<string, string>;
  meta?: Record<string, unknown>;
  /** Closing the request is how the stateless protocol cancels it. */
  signal?: AbortSignal;
}

/** One test's own gateway, key and recording upstream, on a stack that tests share. */
export class Shop {
  constructor(
    readonly stack: Stack,
    readonly gateway: string,
    readonly upstream: Upstream,
    readonly key: Key,
  ) {}

  get path(): string {
    return `/gateways/${this.gateway}`;
  }

  get queue(): string {
    return `toolgate.calls/${this.gateway}/orders`;
  }

  /** The whole JSON-RPC response. */
  async request(method: string, params: Record<string, any>, options: CallOptions = {}): Promise<any> {
    const { edge, key = this.key, headers, meta, signal } = options;
    const { json } = await postMcp(
      this.stack.mcpUrl({ gateway: key.gateway, edge }),
      { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta: { ...STATELESS_META, ...meta } } },
      { ...statelessHeaders(method, params.name ?? params.taskId), ...key.headers, ...headers },
      signal,
    );
    return json;
  }

  async call(name: string, args: object, options?: CallOptions): Promise<any> {
    const { result, error } = await this.request('tools/call', { name, arguments: args }, options);
    if (error) throw new Error(error.message);
    return result;
  }

  read(orderId: string, options?: CallOptions): Promise<any> {
    return this.call('getOrder', { orderId }, options);
  }

  refund(orderId: string, options?: CallOptions): Promise<any> {
    return this.call('refund', { orderId }, options);
  }

  /** The orders that the upstream was asked to refund, in order of arrival. */
  get refunded(): string[] {
    return this.upstream.requests(WRITE).map(({ json }) => json.orderId);
  }

  get lookedUp(): string[] {
    return this.upstream.requests(READ).map(({ path }) => path.split('/').at(-1)!);
  }

  /** Polls `getResult` until a pending call has ended. */
  ending(pending: any, options?: CallOptions): Promise<any> {
    const probe = async () => {
      const result = await this.call('getResult', { callId: idOf(pending) }, options);
      return !idOf(result) && result;
    };
    return until('a pending call to end', probe, { timeoutMs: 40_000 });
  }

  newKey(fields: object = {}): Promise<Key> {
    return this.stack.createKey({ gateway: this.gateway, ...fields });
  }

  async configure(settings: object): Promise<void> {
    await this.stack.admin.put(`${this.path}/upstreams/orders`, settings);
    await this.stack.settle(this.gateway);
  }

  async setRules(tool: string, rules: object): Promise<void> {
    await this.stack.admin.patch(`${this.path}/tools/${tool}`, rules);
    await this.stack.settle(this.gateway);
  }

  /** The audit rows, newest first. */
  async calls(query = ''): Promise<any[]> {
    return (await this.stack.admin.get(`${this.path}/calls?limit=1000&${query}`)).items;
  }

  decide(callId: string, decision: 'approve' | 'deny' | 'settle', body: object = {}) {
    return this.stack.admin.request('POST', `${this.path}/calls/${callId}/${decision}`, body);
  }
}

/** `settings` are the upstream's, and `rules` those of the tool `refund`. */
export async function openShop(stack: Stack, settings: object = {}, rules?: object): Promise<Shop> {
  const gateway = `shop-${randomBytes(4).toString('hex')}`;
  const upstream = await startUpstream();
  onTestFinished(() => upstream.close());
  await stack.importApi('orders', ORDERS_API, {
    gateway,
    baseUrl: upstream.url,
    timeoutMs: 50_000,
    ...settings,
  });
  if (rules) await stack.admin.patch(`/gateways/${gateway}/tools/refund`, rules);
  return new Shop(stack, gateway, upstream, await stack.createKey({ gateway }));
}

export function idOf(pending: any): string {
  return pending._meta?.['toolgate/pending']?.callId;
}

export function orders(count: number, prefix = 'A'): string[] {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`);
}

/** Keeps reads and writes flowing during a fault, and gives what went wrong: failures, lost writes and repeats. */
export async function mishapsDuring(shop: Shop, fault: () => Promise<unknown>, options?: CallOptions) {
  const failures: unknown[] = [];
  const asked: string[] = [];
  let rounds = 0;
  let stopping = false;
  const earlier = shop.refunded.length;
  const agents = orders(4, randomBytes(2).toString('hex')).map(async (agent) => {
    for (let count = 0; !stopping; count++, rounds++) {
      const orderId = `${agent}-${count}`;
      asked.push(orderId);
      const results = await Promise.all([shop.read(orderId, options), shop.refund(orderId, options)]);
      failures.push(...results.filter(({ isError }) => isError));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  });
  const flow = (from: number) => until('calls to flow', () => rounds >= from + 8, { timeoutMs: 50_000 });
  try {
    await flow(0);
    await fault();
    await flow(rounds);
  } finally {
    stopping = true;
    await Promise.all(agents);
  }

  const refunded = shop.refunded.slice(earlier);
  const notOnce = asked.filter((orderId) => refunded.filter((other) => other === orderId).length !== 1);
  return [...failures, ...notOnce];
}
