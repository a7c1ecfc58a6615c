import { expect, it } from 'vitest';
import { HEADERS_NOTE } from '#contract';
import { limitText } from './result-size.js';

it("keeps a long page's note beside its preview, and out of the text that getResult pages through", () => {
  const [body, note] = [JSON.stringify(Array(1000).fill('row')), `${HEADERS_NOTE}\nnext page: ?page=2`];
  const content = [body, note].map((text) => ({ type: 'text', text }) as const);
  const { outcome, overflow } = limitText({ content }, 'call', 400);

  expect(outcome.content).toEqual([
    { type: 'text', text: expect.stringMatching(/^\["row",.*more items"\]$/) },
    { type: 'text', text: expect.stringContaining('getResult') },
    { type: 'text', text: note },
  ]);
  expect(overflow?.text).toBe(body);
});

it('limits a body that begins like the note', () => {
  const text = `${HEADERS_NOTE} ${'x'.repeat(5000)}`;
  const { outcome, overflow } = limitText({ content: [{ type: 'text', text }] }, 'call', 400);

  expect(JSON.stringify(outcome.content).length).toBeLessThan(1000);
  expect(overflow?.text).toBe(text);
});
