import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { newCall } from '../../contract/src/testing/calls.js';
import { CallControl } from './call-control.js';
import { Deadlines } from './deadlines.js';
import { InProcessTransport } from './in-process-transport.js';

it('stops each call at its deadline or within a step of it, in whatever order they come', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const arrivals = fc.array(fc.record({ afterMs: fc.nat(50), allowedMs: fc.nat(300) }), { minLength: 1 });

  const property = fc.property(arrivals, (calls) => {
    const running: CallControl[] = [];
    const lateMs: number[] = [];
    const deadlines = new Deadlines(() => running);
    for (const { afterMs, allowedMs } of calls) {
      vi.advanceTimersByTime(afterMs);
      const call = newCall({ deadline: Date.now() + allowedMs });
      const control = new CallControl('queue', call, new InProcessTransport('worker'), () => {});
      control.onCancel(() => lateMs.push(Date.now() - call.deadline));
      running.push(control);
      deadlines.watch(control);
    }
    vi.runAllTimers();

    expect(lateMs).toHaveLength(calls.length);
    expect(lateMs.filter((ms) => ms < 0 || ms > 20)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

it('goes on after the clock has leapt past the earliest deadline, as when a machine wakes', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const running: CallControl[] = [];
  const deadlines = new Deadlines(() => running);
  const start = (allowedMs: number) => {
    const call = newCall({ deadline: Date.now() + allowedMs });
    running.push(new CallControl('queue', call, new InProcessTransport('worker'), () => {}));
    deadlines.watch(running.at(-1)!);
  };

  start(600_000);
  vi.setSystemTime(Date.now() + 3_600_000);
  start(5000);
  vi.advanceTimersByTime(5020);

  expect(running.map(({ reason }) => reason)).toEqual(['deadline', 'deadline']);
});
