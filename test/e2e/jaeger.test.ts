import { expect, it, onTestFinished } from 'vitest';
import { stackForTest } from '../harness/hooks.js';
import { MissingSoftware, newTrace, ORDERS_API, startJaeger, startUpstream } from '../harness/index.js';

const SPANS_OF_A_CALL = 4;

it('shows a call in Jaeger as one trace, from the agent through edge, queue and worker', async ({ skip }) => {
  // Debian has no Jaeger package, so a developer's machine may have no way to get one. CI must.
  const jaeger = await startJaeger().catch((error) =>
    error instanceof MissingSoftware && !process.env.CI ? skip(error.message) : Promise.reject(error),
  );
  onTestFinished(() => jaeger.close());
  const upstream = await startUpstream();
  onTestFinished(() => upstream.close());
  const stack = await stackForTest({ env: jaeger.env });
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  const agent = await stack.connect(await stack.createKey());
  const { traceId, spanId, traceparent } = newTrace();

  await agent.callTool({ name: 'getOrder', arguments: { orderId: 'private-A17' }, _meta: { traceparent } });

  const trace = await jaeger.trace(traceId, SPANS_OF_A_CALL);
  const chain = descendantsOf(spanId, trace.spans);
  expect(chain.map((span) => [trace.processes[span.processID].serviceName, kindOf(span)])).toEqual([
    ['toolgate-edge', 'server'],
    ['toolgate-edge', 'producer'],
    ['toolgate-worker', 'consumer'],
    ['toolgate-worker', 'client'],
  ]);
  expect(chain[0].operationName).toBe('tools/call getOrder');
  expect(upstream.requests()[0]?.headers.traceparent).toBe(`00-${traceId}-${chain.at(-1).spanID}-01`);
  expect(JSON.stringify(trace)).not.toContain('private-A17');
}, 300_000);

function descendantsOf(spanId: string, spans: any[]): any[] {
  return spans
    .filter(({ references }) => references.some((reference: any) => reference.spanID === spanId))
    .flatMap((child) => [child, ...descendantsOf(child.spanID, spans)]);
}

function kindOf(span: any): string {
  return span.tags.find(({ key }: any) => key === 'span.kind')?.value;
}
