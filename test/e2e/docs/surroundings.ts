import { ORDERS_API, startCollector, startModel, startUpstream } from '../../harness/index.js';
import { startIdentityProvider } from '../../harness/peers/identity-provider.js';

const listing = (operationId: string, types: Record<string, string>) => ({
  get: {
    operationId,
    parameters: Object.entries(types).map(([name, type]) => ({ name, in: 'query', schema: { type } })),
    responses: {},
  },
});

/** The service that the manual's examples speak of. */
export const ORDERS: any = structuredClone(ORDERS_API);
ORDERS.paths['/refunds'].post.requestBody.content['application/json'].schema.properties.amount = {
  type: 'number',
};
ORDERS.paths['/orders'] = listing('listOrders', { status: 'string', limit: 'integer' });
ORDERS.paths['/loans'] = listing('listLoans', { userId: 'string', token: 'string' });

export type Surroundings = Awaited<ReturnType<typeof startSurroundings>>;

/** All that the examples reach beside Toolgate. */
export async function startSurroundings() {
  const [orders, webhook, collector, model, provider] = await Promise.all([
    startUpstream(),
    startUpstream(),
    startCollector(),
    startModel(),
    startIdentityProvider(),
  ]);
  return {
    orders,
    webhook,
    collector,
    model,
    provider,
    /** What stands for each address in the manual. */
    addresses: {
      'http://localhost:8080': orders.url,
      'http://orders.internal:8080': orders.url,
      'https://orders.internal': orders.url,
      'https://id.example.com/oauth': `${orders.url}/oauth`,
      'https://id.example.com/realms/shop': provider.issuer,
      'http://127.0.0.1:11434': model.http.url,
      'http://localhost:4318': collector.url,
    },
    reset() {
      orders.reset();
      for (const version of ['v2', 'v3']) orders.on(`GET /${version}/api-docs`, { body: ORDERS });
      orders.on('GET /doc.html', { body: '<!DOCTYPE html><div id="app"></div>' });
      for (const list of ['v3/api-docs/swagger-config', 'swagger-resources'])
        orders.on(`GET /${list}`, { status: 404 });
    },
    close: () => Promise.all([orders, webhook, collector, model.http, provider].map((peer) => peer.close())),
  };
}
