import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseJson, stringifyJson, succeed } from '#contract';
import { newCall } from '../../../contract/src/testing/calls.js';
import { callMessage, decodeCalls, decodeNotices, encodeCall, encodeNotice, noticeMessage } from './wire.js';

const SEEDED = { seed: 1 };

const long = fc.bigInt({ min: 2n ** 54n, max: 2n ** 63n }).map((digits) => parseJson(String(digits)));
const textOfLong = long.map((number) => `{"id":${stringifyJson(number)}}`);
const json = fc.jsonValue().map((value) => parseJson(JSON.stringify(value)));
const object = fc.record({ value: fc.oneof(json, long, textOfLong) });
const time = fc.integer({ min: 0, max: 2 ** 42 });
const some = (fields) => fc.record(fields, { requiredKeys: [] });

it('carries calls unchanged, long numbers included, each with its own caller', () => {
  const contexts = fc.array(
    fc.record({ caller: fc.record({ id: fc.string(), attributes: object }), owner: fc.string() }),
    { minLength: 1, maxLength: 3 },
  );
  const fields = some({
    arguments: object,
    write: fc.boolean(),
    revision: fc.nat(),
    startedAt: time,
    deadline: time,
    sentAt: time,
    copies: fc.nat(),
    edgeMicros: fc.nat(),
    tracestate: fc.string(),
    progress: fc.boolean(),
    depth: fc.nat(),
    stored: some({ approvedRevision: fc.nat() }),
    earlierCalls: fc.array(object),
  });
  fc.assert(
    fc.property(contexts, fc.array(fc.tuple(fc.nat(), fields)), (known, drafts) => {
      const calls = drafts.map(([pick, draft]) => newCall({ ...draft, context: known[pick % known.length] }));
      expect(decodeCalls(callMessage(calls.map(encodeCall)))).toEqual(calls);
    }),
    SEEDED,
  );
});

it("sends a caller's context once for all its calls", () => {
  const content = callMessage([newCall(), newCall(), newCall()].map(encodeCall));
  expect(content.toString().match(/owner-ann/g)).toHaveLength(1);
});

it('carries replies of every shape, and other notices, unchanged', () => {
  const awkward = fc.string({ unit: fc.constantFrom('\n', '"', '\ufeff', 'é', '查', '\ud83d', '\ude00') });
  const text = { type: fc.constant('text'), text: fc.oneof(fc.string(), textOfLong, awkward) };
  const part = fc.oneof(fc.record(text), fc.record({ ...text, annotations: object }), object);
  const content = fc.array(part, { maxLength: 2 });
  const outcome = fc.oneof(
    fc.record({ content }),
    fc.record(
      { content, structuredContent: object, failure: object, meta: object },
      { requiredKeys: ['content'] },
    ),
  );
  const reply = some({
    outcome,
    timing: fc.record({ queue: fc.nat(), worker: fc.nat(), upstream: fc.nat() }),
    status: fc.nat(),
    ledger: fc.constantFrom('recorded', 'refused'),
    reason: fc.string(),
  });
  const notice = fc.oneof(
    fc.record({ type: fc.constant('reply'), id: fc.uuid(), reply }),
    fc.record({ type: fc.constant('progress'), progress: object }),
  );
  fc.assert(
    fc.property(fc.array(notice), (notices) => {
      expect(decodeNotices(noticeMessage(notices.map(encodeNotice)))).toEqual(notices);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

it('does not quote a malformed message, which may hold arguments', () => {
  for (const text of ['{"secret', '{"format":1,"contexts":["{\\"secret"]}']) {
    expect(() => decodeCalls(Buffer.from(text))).toThrow(/^The message is not JSON\.$/);
  }
});

it('refuses notices whose texts are cut short', () => {
  const content = noticeMessage([
    encodeNotice({ type: 'reply', id: 'call', reply: { outcome: succeed('whole') } }),
  ]);
  expect(() => decodeNotices(content.subarray(0, -1))).toThrow('The message lacks a field.');
});
