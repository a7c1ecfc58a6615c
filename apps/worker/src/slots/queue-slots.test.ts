import { expect, it, onTestFinished } from 'vitest';
import { QueueSlots } from './queue-slots.js';

it('counts a call that comes back from a question, even if the catalog has changed meanwhile', () => {
  const queues = new QueueSlots({} as any, { concurrency: 1 } as any, {} as any, { onNotice() {} } as any);
  onTestFinished(() => queues.onApplicationShutdown());
  const slots = queues.of('tool');
  slots.tryTake();

  slots.lend();
  queues.configure(new Map());
  slots.takeBack();

  expect(queues.of('tool').tryTake()).toBe(false);
});
