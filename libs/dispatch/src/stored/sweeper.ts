import { EVERYONE, sharedTransport, type Transport } from '#broker';
import { STORED_COPY_MS } from '#contract';
import { type Logger, messageOf, Poll, type Runtime } from '#runtime';
import { type DueCall, Outbox } from '#store';

const SWEEP_MS = 1000;
const SHORTEST_PAUSE_MS = 25;

/** Publishes the stored calls that no worker has claimed, again and again, and gives up those whose time is out. */
export class Sweeper {
  private readonly poll = new Poll(SWEEP_MS, () => this.sweep());
  /** Their queues were not ready. They are kept only as long as a copy would be, since their rows remain. */
  private unsent: DueCall[] = [];
  private pauseMs = SWEEP_MS;
  private followUp: NodeJS.Timeout | undefined;

  private constructor(
    private readonly outbox: Outbox,
    private readonly transport: Transport,
    private readonly log: Logger,
  ) {
    transport.on('writable', () => this.publish(this.unsent.splice(0)));
  }

  static async open(runtime: Runtime): Promise<Sweeper> {
    const sweeper = new Sweeper(
      await runtime.share(Outbox),
      await runtime.share(sharedTransport),
      runtime.log,
    );
    sweeper.hurry();
    return sweeper;
  }

  /** Sweeps now, without waiting for the next turn. */
  hurry(): void {
    this.poll.runSoon();
  }

  /** A notice can be lost, so a cancelled call's worker is told at every sweep until the call has ended. */
  async giveUp(): Promise<void> {
    for (const id of await this.outbox.giveUp()) this.transport.post(EVERYONE, { type: 'cancel', id });
  }

  close(): Promise<void> {
    clearTimeout(this.followUp);
    return this.poll.close();
  }

  private async sweep(): Promise<void> {
    try {
      await this.giveUp();
      if (this.transport.problem) return;
      const due = await this.outbox.takeDue();
      this.unsent = this.unsent.filter(({ call }) => call.sentAt > Date.now() - STORED_COPY_MS);
      this.publish(due);
      this.planFollowUp(due.length > 0);
    } catch (error) {
      this.log.debug({ cause: messageOf(error) }, 'Stored calls could not be swept');
    }
  }

  /** Only a few of a queue's calls are published at a time, so sweeps keep pace with the workers that claim them. */
  private planFollowUp(published: boolean): void {
    this.pauseMs = published ? SHORTEST_PAUSE_MS : this.pauseMs * 2;
    clearTimeout(this.followUp);
    if (this.pauseMs < SWEEP_MS) this.followUp = setTimeout(() => this.hurry(), this.pauseMs).unref();
  }

  private publish(calls: DueCall[]): void {
    for (const entry of calls) {
      if (this.transport.canSend(entry.queue)) this.transport.send(entry.queue, entry.call, true);
      else this.unsent.push(entry);
    }
  }
}
