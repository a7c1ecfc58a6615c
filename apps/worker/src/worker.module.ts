import { type DynamicModule, Module } from '@nestjs/common';
import { transportProvider } from '#broker';
import { Bell, Snapshots } from '#dispatch';
import { provideShared } from '#runtime';
import { ConcurrencyLeases, Ledger, Payloads } from '#store';
import { Bookkeeper } from './bookkeeper.js';
import { CallRunner } from './call-runner.js';
import { CodedTools } from './coded/coded-tools.js';
import { Forwarder } from './forwarder.js';
import { QueueSlots } from './slots/queue-slots.js';
import { WorkerOptions } from './worker-options.js';

@Module({
  providers: [
    transportProvider,
    provideShared(Snapshots),
    provideShared(Bell),
    provideShared(Ledger),
    provideShared(Payloads),
    provideShared(ConcurrencyLeases),
    QueueSlots,
    Bookkeeper,
    Forwarder,
    CodedTools,
    CallRunner,
  ],
})
export class WorkerModule {
  static for(options: WorkerOptions): DynamicModule {
    return { module: WorkerModule, providers: [{ provide: WorkerOptions, useValue: options }] };
  }
}
