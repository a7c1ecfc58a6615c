import { expect, it } from 'vitest';
import { indented, laidOut } from './json-text.js';

it('lays JSON out without touching what it says', () => {
  expect(
    laidOut('{"id":9007199254740993, "price":1.10,"note":"a, {\\"b\\": [] } ","tags":[],"to":[1]}'),
  ).toBe(
    '{\n  "id": 9007199254740993,\n  "price": 1.10,\n  "note": "a, {\\"b\\": [] } ",\n  "tags": [],\n  "to": [\n    1\n  ]\n}',
  );
});

it('leaves other text alone', () => {
  expect(laidOut('[warning] a, b: {c}')).toBe('[warning] a, b: {c}');
});

it('shows the characters that would hide or reorder an argument, and stays the same JSON', () => {
  const args = { to: 'A17\u202e01-B\u200b\u{e0041}', note: '退款 😀' };

  expect(indented(args)).toBe('{\n  "to": "A17\\u202e01-B\\u200b\\udb40\\udc41",\n  "note": "退款 😀"\n}');
  expect(JSON.parse(indented(args))).toEqual(args);
});
