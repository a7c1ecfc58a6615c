// The REST service behind every contender: as cheap as can be, in a process of its own. Usage: backend.ts PORT
import { createServer } from 'node:http';
import { listen } from '../../harness/system/ports.js';
import { quote } from './quotes.js';

/** Brings a reply to about 300 bytes. */
const DETAILS = JSON.stringify({
  title: 'The Voyage of the Beagle',
  author: 'Charles Darwin',
  year: 1839,
  subjects: ['travel', 'geology', 'natural history'],
  summary:
    'A young naturalist sails around the world for five years, and writes down all that he sees on the way.',
  price: { amount: 12.5, currency: 'EUR' },
}).slice(1);

function answer(url: string, body: string): string | undefined {
  const [, collection, id, bytes] = url.split('/');
  if (collection === 'books') return `{"reference":"book-${id}",${DETAILS}`;
  if (collection === 'orders') return `{"reference":"order-${JSON.parse(body).id}",${DETAILS}`;
  if (collection === 'texts') return `{"text":"${'x'.repeat(Number(bytes))}","reference":"text-${id}"}`;
  if (collection === 'quotes') return JSON.stringify(quote(JSON.parse(body)));
  if (collection !== 'reviews') return undefined;

  const posted = JSON.parse(body);
  return `{"reference":"review-${posted.id}-of-${posted.review.length}-bytes"}`;
}

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  let body = '';
  request.on('data', (bytes: Buffer) => (body += bytes.toString('latin1')));
  request.on('end', () => {
    const json = answer(request.url ?? '', body);
    response.writeHead(json ? 200 : 404, {
      'content-type': 'application/json',
      'content-length': json?.length ?? 0,
    });
    response.end(json);
  });
});
await listen(server, Number(process.argv[2]));
