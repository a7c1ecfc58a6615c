import { requestMcp, textOf } from '../../harness/index.js';
import type { Scenario } from '../bench.js';
import type { Endpoint } from '../load/callers.js';
import { alternate, ratioOf } from '../measure/compare.js';
import { median, ratio } from '../measure/report.js';
import { catalogOf } from '../servers/operations.js';

/** A listing is short, so it takes more of them than of load rounds to steady a median. */
const LISTINGS_A_ROUND = 5;

export default {
  title: 'tools/list of a large catalog, every page, and searches and reads in that catalog',
  async run(bench) {
    const rows = [];
    for (const size of bench.settings.smoke ? [300] : [100, 1000, 10_000]) {
      const operations = catalogOf(size);
      const [toolgate, toolbox] = [await bench.toolgate({ operations }), await bench.toolbox(operations)];
      const firstMs = await timeListing(toolgate, size);
      const { ours, peer } = await alternate(
        bench.settings.rounds * LISTINGS_A_ROUND,
        () => timeListing(toolgate, size),
        () => timeListing(toolbox, size),
      );
      const firstSearchMs = await timeSearch(toolgate, 0);
      const searches = [];
      for (let shelf = 1; shelf <= 20; shelf++) searches.push(await timeSearch(toolgate, shelf));
      rows.push({
        tools: size,
        'first list ms': firstMs,
        'list ms': median(ours),
        'Toolbox list ms': median(peer),
        'ratio of time': ratio(ours.map((ms, index) => ms / peer[index]!)),
        'first search ms': firstSearchMs,
        'search ms': median(searches),
        'ratio of reads/s': ratioOf(await bench.compare(toolgate, toolbox), 'callsPerSecond'),
      });
      await toolgate.stop();
    }
    return rows;
  },
} satisfies Scenario;

async function timeListing({ url, headers }: Endpoint, size: number): Promise<number> {
  const start = performance.now();
  const names = new Set<string>();
  let cursor: string | undefined;
  do {
    const { json, text } = await requestMcp(url, 'tools/list', { cursor }, headers);
    if (!json?.result) throw new Error(`tools/list failed: ${text.slice(0, 300)}`);
    for (const { name } of json.result.tools) names.add(name);
    cursor = json.result.nextCursor;
  } while (cursor);

  if (names.size < size) throw new Error(`${url} listed ${names.size} of ${size} tools`);
  return performance.now() - start;
}

/** Every tool has most of these words, which is the worst case for an index. */
async function timeSearch({ url, headers }: Endpoint, shelf: number): Promise<number> {
  const start = performance.now();
  const params = { name: 'searchTools', arguments: { query: `price of a book on shelf ${shelf}` } };
  const { json, text } = await requestMcp(url, 'tools/call', params, headers);
  if (!textOf(json.result).includes('getBookOnShelf'))
    throw new Error(`The search failed: ${text.slice(0, 300)}`);
  return performance.now() - start;
}
