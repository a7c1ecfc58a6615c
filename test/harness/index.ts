/**
 * Real parts for tests under `test/` and for files named `*.contract.test.ts`.
 *
 * A stack is the built product in `dist/`, which `npm test` brings up to date first:
 *
 *     const upstream = await startUpstream();        // url, on(route, answer), hold(route), requests(route)
 *     const collector = await startCollector();      // env, spans, trace(traceId, least)
 *     const stack = await startStack({ mode: 'distributed', edges: 2, env: collector.env });
 *     await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
 *     const key = await stack.createKey();           // resolves once every edge knows it, and the import
 *     const agent = await stack.connect(key, 'sse'); // or 'http-2025' or 'http-2026'
 *     textOf(await agent.callTool({ name: 'getOrder', arguments: { orderId: 'A17' } }));
 *     await postMcp(stack.mcpUrl(), '{ not JSON', key.headers);
 *     await stack.admin.delete(`/gateways/default/keys/${key.id}`);
 *     await stack.settle();                          // every edge has seen that change
 *     await stack.stop();
 *
 * `hooks.ts` ties a stack or an upstream to a suite or a test, so that nothing has to stop it by hand.
 *
 * One PostgreSQL and one RabbitMQ serve a whole run. A stack takes an empty share of each, as can a test:
 *
 *     const database = await createDatabase(); // url, query(sql, values), drop()
 *     const vhost = await createVhost();       // url, drop()
 *
 * A test that breaks a service starts its own, or puts a proxy in front of the shared one:
 *
 *     const broker = await startRabbitMq();      // url, kill(), start(), restart(), setMemoryAlarm(on)
 *     const postgres = await startPostgres();    // url, kill(), start(), restart(), query(sql, values)
 *     const proxy = await startProxy(vhost.url); // url, cut(), stall(), restore(), close()
 *     await startStack({ env: { AMQP_URL: proxy.url, DATABASE_URL: postgres.url } });
 *     await until('the reconnection', () => transport.ready);
 *
 * `TOOLGATE_TEST_RABBITMQ` and `TOOLGATE_TEST_POSTGRES` choose an installation by its prefix, such as `/usr`
 * for Debian's RabbitMQ, and so does `TOOLGATE_TEST_CHROMIUM` for the browser in `peers/browser.ts`.
 * `TOOLGATE_TEST_CACHE` moves the folder that missing programs are installed into.
 */
export { type Agent, connectAgent, failureOf, textOf, type Transport, TRANSPORTS } from './peers/agent.js';
export { type Collector, newTrace, startCollector } from './peers/collector.js';
export { call, type ModelServer, startModel } from './peers/model-server.js';
export { DIALECTS } from './peers/model-wire.js';
export { ORDERS_API } from './peers/orders-api.js';
export type { Span } from './peers/otlp.js';
export {
  callMessage,
  type HttpReply,
  postMcp,
  requestMcp,
  sendHttp,
  STATELESS_META,
  statelessHeaders,
} from './peers/raw-http.js';
export { openStream } from './peers/raw-stream.js';
export { type RecordedRequest, startUpstream, type Upstream } from './peers/upstream.js';
export { ChatClient } from './product/chat-client.js';
export { Command, type Role, runToolgate } from './product/command.js';
export { type Key, MODES, type Stack, startStack } from './product/stack.js';
export { type Jaeger, startJaeger } from './services/jaeger.js';
export { type Postgres, startPostgres } from './services/postgres.js';
export { type RabbitMq, startRabbitMq } from './services/rabbitmq.js';
export { createDatabase, createVhost, type Database, type Vhost } from './services/shared.js';
export { startProxy, type TcpProxy } from './services/tcp-proxy.js';
export { scratchFolder } from './system/folders.js';
export { MissingSoftware } from './system/install.js';
export { freePort } from './system/ports.js';
export { until } from './system/until.js';
