import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { canonicalJson, type Outcome, type Reply, stringifyJson } from '#contract';
import type { Tool } from '#policy';
import type { CallRequest } from '../call-request.js';

interface Entry {
  outcome: Outcome;
  /** The reading of `performance.now()` when the read began. */
  askedAt: number;
}

/** Answers a model that repeats a read from this edge's memory, for the tools that opt in. */
export class ReadCache {
  private readonly entries = new LRUCache<string, Entry>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ outcome }) => 256 + stringifyJson(outcome).length,
  });
  private readonly lastWrites = new LRUCache<string, number>({ max: 100_000 });
  private inUse = false;

  static async open(): Promise<ReadCache> {
    return new ReadCache();
  }

  async through(
    tool: Tool,
    { context, arguments: args, parent }: CallRequest,
    start: () => Promise<Reply>,
  ): Promise<Reply> {
    this.inUse = true;
    const { id, revision, rules } = tool.record;
    const identity = [
      context.owner,
      context.caller.attributes,
      [...context.caller.groups],
      id,
      revision,
      tool.upstream?.revision ?? 0,
      // A tool is given a long result whole, and an agent its preview.
      parent !== undefined,
      args,
    ];
    const key = hash('sha256', canonicalJson(identity), 'base64url');

    const entry = this.entries.get(key);
    if (entry && entry.askedAt > (this.lastWrites.get(context.owner) ?? 0)) {
      return { outcome: entry.outcome, reason: 'Answered from the cache.' };
    }

    const askedAt = performance.now();
    const reply = await start();
    const { outcome } = reply;
    if (outcome && !outcome.failure)
      this.entries.set(key, { outcome, askedAt }, { ttl: (rules.cacheSeconds ?? 0) * 1000 });
    return reply;
  }

  /** An agent that has written something, or has asked how a pending write ended, expects its next read to show it. */
  forget(owner: string): void {
    if (this.inUse) this.lastWrites.set(owner, performance.now());
  }
}
