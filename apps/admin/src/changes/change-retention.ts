import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Poll, Runtime } from '#runtime';
import { ChangeLog } from '#store';

const PURGE_INTERVAL_MS = 3_600_000;

@Injectable()
export class ChangeRetention implements OnModuleInit, OnModuleDestroy {
  private readonly poll = new Poll(PURGE_INTERVAL_MS, () => this.purge());

  constructor(
    private readonly changeLog: ChangeLog,
    private readonly runtime: Runtime,
  ) {}

  onModuleInit(): Promise<void> {
    return this.purge();
  }

  onModuleDestroy(): Promise<void> {
    return this.poll.close();
  }

  private async purge(): Promise<void> {
    await this.changeLog
      .purge()
      .catch((error: unknown) =>
        this.runtime.log.warn({ err: error }, 'Old admin changes could not be purged'),
      );
  }
}
