import { expect, it } from 'vitest';
import { limitText } from './result-size.js';

it('keeps the note after a long page in its preview', () => {
  const texts = [JSON.stringify(Array(1000).fill('row')), 'next page: ?page=2'];
  const { outcome } = limitText({ content: texts.map((text) => ({ type: 'text', text })) }, 'call', 400);

  expect(outcome.content[0]).toEqual({
    type: 'text',
    text: expect.stringMatching(/^\["row",.*more items"\]\nnext page: \?page=2$/),
  });
});
