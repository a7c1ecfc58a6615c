import { expect, it } from 'vitest';
import { bodyTextOf, succeed, withHeadersNote } from '#contract';
import { limitText } from './result-size.js';

const OPENING = "The response's headers add:";

it("keeps a long page's note beside its preview, and out of the text that getResult pages through", () => {
  const [body, note] = [JSON.stringify(Array(1000).fill('row')), `${OPENING}\nnext page: ?page=2`];
  const { outcome, overflow } = limitText(withHeadersNote(succeed(body), note), 'call', 400);

  expect(outcome.content).toEqual([
    { type: 'text', text: expect.stringMatching(/^\["row",.*more items"\]$/) },
    { type: 'text', text: expect.stringContaining('getResult') },
    { type: 'text', text: note },
  ]);
  expect(overflow?.text).toBe(body);
  expect(bodyTextOf(outcome)).not.toContain(note);
});

it.each([[[]], [['first']]])('limits a text that begins like the note, after %j', (before) => {
  const text = `${OPENING} ${'x'.repeat(5000)}`;
  const content = [...before, text].map((part) => ({ type: 'text', text: part }) as const);
  const { outcome, overflow } = limitText({ content }, 'call', 400);

  expect(JSON.stringify(outcome.content).length).toBeLessThan(1000);
  expect(overflow?.text).toBe([...before, text].join('\n'));
});
