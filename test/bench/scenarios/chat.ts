import { call, ChatClient, MODES, type ModelServer, startModel } from '../../harness/index.js';
import { freePort, LOOPBACK } from '../../harness/system/ports.js';
import type { Scenario } from '../bench.js';
import { READ } from '../load/workloads.js';
import { cpuMicroseconds } from '../measure/processes.js';
import { median } from '../measure/report.js';
import { catalogOf } from '../servers/operations.js';

const CATALOGS = [10, 100];
const TOOL_ROUNDS = 5;
const TURNS_A_ROUND = 100;

/**
 * The model answers at once, and nothing is subtracted for it or for the tool. So a round, which is the time that
 * five of them add to a turn divided by five, is an upper bound of the loop's own overhead.
 */
export default {
  title: 'one round of the chat loop, with a scripted model and a read through the gateway',
  async run(bench) {
    const model = await startModel();
    bench.defer(() => model.close());
    const count = bench.settings.smoke ? 3 : bench.settings.rounds * TURNS_A_ROUND;
    const rows = [];
    for (const [mode, tools] of MODES.flatMap((mode) => CATALOGS.map((size) => [mode, size] as const))) {
      const port = String(await freePort());
      const toolgate = await bench.toolgate({
        mode,
        operations: catalogOf(tools),
        env: { ...model.env, TOOLGATE_CHAT_PORT: port },
      });
      const edge = toolgate.stack.edges[0]!;
      const env = { TOOLGATE_CHAT_PORT: port, TOOLGATE_EDGE_URL: edge.url };
      const { pid } =
        mode === 'embedded' ? edge : await toolgate.stack.startRole(['chat'], 'TOOLGATE_CHAT_PORT', env);

      for (const route of ['call', 'stream'] as const) {
        const measure = async (rounds: number) => {
          const [before] = cpuMicroseconds([pid]);
          const times = [];
          for (let turn = 0; turn < count; turn++) {
            const chat = new ChatClient(`http://${LOOPBACK}:${port}`, toolgate.headers!);
            times.push(await timeTurn(chat, route, model, rounds));
          }
          const cpuMs = (cpuMicroseconds([pid])[0]! - before!) / 1000 / count;
          return {
            p50: median(times),
            p95: times.toSorted((first, second) => first - second)[Math.floor(count * 0.95)]!,
            cpuMs,
          };
        };
        await measure(TOOL_ROUNDS);
        const [plain, full] = [await measure(0), await measure(TOOL_ROUNDS)];
        rows.push({
          mode,
          tools,
          route,
          'round p50 ms': (full.p50 - plain.p50) / TOOL_ROUNDS,
          'round p95 ms': (full.p95 - plain.p50) / TOOL_ROUNDS,
          "round's CPU ms in the chat process": (full.cpuMs - plain.cpuMs) / TOOL_ROUNDS,
          'turn without tools p50 ms': plain.p50,
        });
      }
      await toolgate.stop();
    }
    return rows;
  },
} satisfies Scenario;

async function timeTurn(
  chat: ChatClient,
  route: 'call' | 'stream',
  model: ModelServer,
  rounds: number,
): Promise<number> {
  model.reset();
  // Each read differs, or the loop would answer it from memory.
  model.script(...Array.from({ length: rounds }, (_, round) => [call(READ.tool, READ.args(round + 1))]));

  const start = performance.now();
  const { json, text } = await chat[route]('Look these books up.');
  const elapsed = performance.now() - start;

  const ran = json.toolCalls?.filter(({ isError, repeated }: any) => !isError && !repeated).length;
  if (json.content !== 'Done.' || ran !== rounds) throw new Error(`The turn failed: ${text.slice(0, 500)}`);
  return elapsed;
}
