import { SpanKind } from '@opentelemetry/api';
import { expect, it, onTestFinished, vi } from 'vitest';
import { serve } from '../../../test/harness/peers/loopback-server.js';
import { newTraceContext } from './trace-context.js';
import { Tracing } from './tracing.js';

/** Ends one span, and returns its context and what a collector received that answers with these statuses. */
async function exportOne(env: Record<string, string>, statuses: number[] = []) {
  const received: { type?: string; key?: unknown }[] = [];
  const collector = await serve(async ({ headers }, _body, response) => {
    received.push({ type: headers['content-type'], key: headers['x-key'] });
    return response.writeHead(statuses.shift() ?? 200, { 'retry-after': '1' }).end();
  });
  onTestFinished(() => collector.close());
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, ...env }))
    vi.stubEnv(name, value);

  const tracing = (await Tracing.open('test', process.env))!;
  const span = tracing.start('work', SpanKind.SERVER, undefined, {});
  span.end();
  await tracing.close();
  return { received, traceparent: span.traceparent };
}

it('reads the standard variables, in any letter case, and exports again after a 503', async () => {
  const env = {
    OTEL_TRACES_EXPORTER: 'OTLP',
    OTEL_EXPORTER_OTLP_PROTOCOL: 'HTTP/JSON',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-key=a%20b',
  };
  const { received } = await exportOne(env, [503]);

  expect(received).toEqual(Array(2).fill({ type: 'application/json', key: 'a b' }));
});

it('exports nothing that the sampler drops, and says so downstream', async () => {
  expect(await exportOne({ OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0' })).toEqual({
    received: [],
    traceparent: expect.stringMatching(/-00$/),
  });
});

it.each([
  [{ AMQP_URL: 'amqp://broker' }, 'calls/orders'],
  [{}, undefined],
])('gives a routing key only to a message for RabbitMQ: %j', async (env, key) => {
  const tracing = (await Tracing.open('test', { OTEL_TRACES_EXPORTER: 'otlp', ...env }))!;
  onTestFinished(() => tracing.close());
  const start = vi.spyOn(tracing, 'start');

  tracing.startMessaging('send', 'calls/orders', 'id', newTraceContext());

  expect(start.mock.lastCall?.[3]['messaging.rabbitmq.destination.routing_key']).toBe(key);
});
