import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ExactNumber, isJsonObject, nestsDeeperThan, parseJson, stringifyJson } from './json.js';

const RUNS = { seed: 64, numRuns: 500 };
const LONG = '18446744073709551615';
const names = fc.constantFrom('__proto__', 'toJSON', 'isLosslessNumber', 'value', 'constructor', '');
const values = fc.oneof(
  fc.jsonValue({ stringUnit: 'binary' }),
  fc.dictionary(names, fc.jsonValue({ maxDepth: 1 })),
);

describe('parseJson and stringifyJson', () => {
  it('keep every digit of an integer, wherever it stands', () => {
    const places = fc.constantFrom('#', '[#]', '[0,#]', '{"id":#}', '{"id":\n\t #}');
    const property = fc.property(fc.bigInt(), places, (integer, place) => {
      const text = place.replace('#', String(integer));
      expect(stringifyJson(parseJson(text))).toBe(text.replace(/\s/g, ''));
    });
    fc.assert(property, RUNS);
  });

  it.each(['0.12345678901234567891', '1e400', '-1E-400', '9007199254740993'])('keep %s', (digits) => {
    expect(parseJson(digits)).toEqual(new ExactNumber(digits));
    expect(stringifyJson(parseJson(`[${digits}]`))).toBe(`[${digits}]`);
  });

  it('treat all else as JSON does, with or without a long number beside it', () => {
    const property = fc.property(values, (value) => {
      const text = JSON.stringify(value);
      for (const whole of [text, `[${LONG},${text}]`]) expect(stringifyJson(parseJson(whole))).toBe(whole);
    });
    fc.assert(property, RUNS);
  });

  it('refuse exactly the texts that JSON refuses', () => {
    const pieces = fc.constantFrom(...'{}[],:"\\ \n\t-+.eE01a'.split(''), '"a"', '\\u00', 'null', LONG);
    const parses = (parse: (text: string) => unknown, text: string) => {
      try {
        parse(text);
        return true;
      } catch {
        return false;
      }
    };
    const property = fc.property(fc.string({ unit: pieces, maxLength: 6 }), (piece) => {
      const text = `[${LONG},${piece}]`;
      expect(parses(parseJson, text)).toBe(parses(JSON.parse, text));
    });
    fc.assert(property, { ...RUNS, numRuns: 5000 });
  });

  it('leave the digits in a string or a name alone', () => {
    const texts = fc.string({ unit: fc.constantFrom('"', '\\', ':', ',', '[', ' ', LONG, '1e100') });
    const property = fc.property(texts, texts, (name, text) => {
      const whole = `[{${JSON.stringify(name)}:${LONG}},${JSON.stringify(text)},1e100,-${LONG}]`;
      expect(stringifyJson(parseJson(whole))).toBe(whole);
    });
    fc.assert(property, RUNS);
  });

  it.each([`[0${LONG}]`, `[${LONG}.]`, `[${LONG}e]`, `[1.${LONG}.5]`, `{"a":1,${LONG}:2}`, `[${LONG},oops]`])(
    'refuse %s',
    (text) => expect(() => parseJson(text)).toThrow(SyntaxError),
  );

  it('let the last of two equal names win', () => {
    expect(stringifyJson(parseJson(`{"id":1,"id":${LONG}}`))).toBe(`{"id":${LONG}}`);
  });
});

it('counts arrays and objects as levels, and a long number as neither', () => {
  const property = fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 80 }), (kinds) => {
    const value = parseJson(kinds.reduce((inner, list) => (list ? `[1,${inner}]` : `{"a":${inner}}`), LONG));
    expect([nestsDeeperThan(value, kinds.length - 1), nestsDeeperThan(value, kinds.length)]).toEqual([
      true,
      false,
    ]);
  });
  fc.assert(property, RUNS);
  expect(isJsonObject(parseJson(LONG))).toBe(false);
});
