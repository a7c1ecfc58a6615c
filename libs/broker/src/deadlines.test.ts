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
