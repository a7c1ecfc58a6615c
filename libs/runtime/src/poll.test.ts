import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Poll } from './poll.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function heldTask() {
  const runs: (() => void)[] = [];
  return { runs, task: () => new Promise<void>((finish) => runs.push(finish)) };
}

it('skips the turns that a slow run overlaps, but not a run that was asked for', async () => {
  const { runs, task } = heldTask();
  const poll = new Poll(10, task);
  await vi.advanceTimersByTimeAsync(55);
  runs[0]!();
  await vi.advanceTimersByTimeAsync(0);
  expect(runs).toHaveLength(1);

  await vi.advanceTimersByTimeAsync(5);
  poll.runSoon();
  runs[1]!();
  await vi.advanceTimersByTimeAsync(0);
  expect(runs).toHaveLength(3);
});

it('closes once the run under way has ended, and starts no other', async () => {
  const { runs, task } = heldTask();
  const poll = new Poll(10, task);
  await vi.advanceTimersByTimeAsync(10);
  poll.runSoon();

  const closed = vi.fn();
  void poll.close().then(closed);
  await vi.advanceTimersByTimeAsync(50);
  expect(closed).not.toHaveBeenCalled();

  runs[0]!();
  await vi.advanceTimersByTimeAsync(50);
  expect(closed).toHaveBeenCalled();
  expect(runs).toHaveLength(1);
});
