import type { Transport } from '../../harness/peers/agent.js';
import { type Endpoint, openCaller } from './callers.js';

export interface Workload {
  tool: string;
  /** The arguments of call number `id`, as JSON text. */
  args(id: number): string;
  /** Over Streamable HTTP only. */
  idempotencyKey?(): string;
  /** Whether a result's text could only have come from the backend, in answer to that call. */
  verify(text: string, id: number): boolean;
}

export interface Load {
  workload: Workload;
  transport: Transport;
  connections: number;
  seconds: number;
  /** Ends the load before its time. */
  signal?: AbortSignal;
}

export interface Timing {
  calls: number;
  callsPerSecond: number;
  p50Ms: number;
  p99Ms: number;
  maxMs: number;
}

/** No id repeats within a run, so no cache can answer. */
let lastId = 100_000_000;

/** Each connection sends its next call when the last is answered. One wrong reply fails the whole run. */
export async function generateLoad(endpoint: Endpoint, load: Load): Promise<Timing> {
  const { workload, transport, connections, seconds, signal } = load;
  const callers = await Promise.all(
    Array.from({ length: connections }, () => openCaller(endpoint, transport, workload.tool)),
  );
  const latencies: number[] = [];
  const start = performance.now();
  const end = start + seconds * 1000;

  try {
    await Promise.all(
      callers.map(async (caller) => {
        for (let sent = performance.now(); sent < end && !signal?.aborted; sent = performance.now()) {
          const id = ++lastId;
          const reply = await caller.call(id, workload.args(id), workload.idempotencyKey?.());
          latencies.push(performance.now() - sent);
          verify(reply, id, workload);
        }
      }),
    );
    return summarize(latencies, performance.now() - start);
  } finally {
    for (const caller of callers) caller.close();
  }
}

function verify(reply: any, id: number, workload: Workload): void {
  const { result } = reply;
  if (reply.id === id && !result?.isError && workload.verify(result?.content?.[0]?.text ?? '', id)) return;
  throw new Error(`Call ${id} of ${workload.tool} got a wrong reply: ${JSON.stringify(reply).slice(0, 500)}`);
}

function summarize(latencies: number[], elapsedMs: number): Timing {
  const sorted = Float64Array.from(latencies).sort();
  const at = (share: number) => sorted[Math.ceil(sorted.length * share) - 1] ?? Number.NaN;
  return {
    calls: sorted.length,
    callsPerSecond: (1000 * sorted.length) / elapsedMs,
    p50Ms: at(0.5),
    p99Ms: at(0.99),
    maxMs: at(1),
  };
}
