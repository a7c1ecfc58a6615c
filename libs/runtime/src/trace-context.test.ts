import { ROOT_CONTEXT, defaultTextMapGetter, trace } from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { newTraceContext, readTraceContext, traceIdOf } from './trace-context.js';

const VALID = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;

function field(length: number): fc.Arbitrary<string> {
  const hex = fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));
  const odd = fc.constantFrom(
    '0'.repeat(length),
    'f'.repeat(length),
    'A'.repeat(length),
    'a'.repeat(length + 1),
    '',
  );
  return fc.oneof({ arbitrary: hex, weight: 4 }, odd);
}

it("reads a traceparent as OpenTelemetry's own propagator does", () => {
  const version = fc.oneof(fc.constant('00'), field(2));
  const headers = fc.tuple(version, field(32), field(16), field(2), fc.constantFrom('', '', '-more', 'x'));
  const property = fc.property(headers, ([first, traceId, spanId, flags, rest]) => {
    const traceparent = [first, traceId, spanId, flags].join('-') + rest;
    const context = new W3CTraceContextPropagator().extract(
      ROOT_CONTEXT,
      { traceparent },
      defaultTextMapGetter,
    );

    const read = readTraceContext(traceparent, undefined);

    expect(read && traceIdOf(read)).toBe(trace.getSpanContext(context)?.traceId);
    expect(read?.traceparent).toBeOneOf([undefined, `00-${traceId}-${spanId}-${flags}`]);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

it.each([7, null, [VALID], `${VALID}\n`])('ignores the traceparent %j', (traceparent) => {
  expect(readTraceContext(traceparent, 'shop=7')).toBeUndefined();
});

it('carries a tracestate only if a header can', () => {
  expect(readTraceContext(VALID, 'shop=7,till=2')?.tracestate).toBe('shop=7,till=2');
  for (const state of ['a=1\r\nb: 2', 'a=é', `a=${'1'.repeat(511)}`, {}])
    expect(readTraceContext(VALID, state)).toEqual({ traceparent: VALID });
});

it('shortens a long tracestate by whole entries, the large ones first', () => {
  const small = ['a', 'b', 'c', 'd', 'e', 'f'].map((key) => `${key}=${'1'.repeat(98)}`);
  const state = [`large=${'1'.repeat(200)}`, ...small].join(',\t');

  expect(readTraceContext(VALID, state)?.tracestate).toBe(small.slice(0, 5).join());
});

it('starts traces that are valid and distinct', () => {
  const contexts = Array.from({ length: 1000 }, newTraceContext);

  expect(contexts.map(({ traceparent }) => readTraceContext(traceparent, undefined))).toEqual(contexts);
  expect(new Set(contexts.map(traceIdOf)).size).toBe(1000);
});
