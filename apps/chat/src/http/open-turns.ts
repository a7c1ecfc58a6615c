import { setMaxListeners } from 'node:events';
import type { ServerResponse } from 'node:http';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { ChatError } from '../chat-error.js';

const MAX_OPEN_TURNS = 1000;
/** With the time for last bytes, it stays inside the 60 s that the deployments give a stopping process. */
const DRAIN_MS = 25_000;

const CANCELLED = new ChatError('CANCELLED', 'The caller closed the request.');
const STOPPING = new ChatError('UNAVAILABLE', 'The chat service is stopping.', {
  'retry-after': '1',
  connection: 'close',
});
const FULL = new ChatError('UNAVAILABLE', 'Too many turns are under way.', { 'retry-after': '1' });

/** Bounds the turns under way, cancels one whose caller has gone, and lets them end when the process stops. */
@Injectable()
export class OpenTurns implements BeforeApplicationShutdown {
  private readonly turns = new Map<AbortController, Promise<unknown>>();
  private stopping = false;

  async run<T>(response: ServerResponse, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.stopping) throw STOPPING;
    if (this.turns.size >= MAX_OPEN_TURNS) throw FULL;
    if (response.destroyed) throw CANCELLED;

    const controller = new AbortController();
    // Each parallel call listens to it.
    setMaxListeners(0, controller.signal);
    response.once('close', () => response.writableEnded || controller.abort(CANCELLED));
    const turn = work(controller.signal);
    this.turns.set(controller, turn);
    return turn.finally(() => this.turns.delete(controller));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping = true;
    const timer = setTimeout(
      () => this.turns.forEach((_turn, controller) => controller.abort(STOPPING)),
      DRAIN_MS,
    );
    await Promise.allSettled(this.turns.values());
    clearTimeout(timer);
  }
}
