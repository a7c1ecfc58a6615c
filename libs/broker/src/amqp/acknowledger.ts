import type { ConsumeMessage } from 'amqplib';
import type { Link } from './link.js';
import type { Notifier } from './notifier.js';

const GATHER_MS = 20;

/**
 * Acknowledges deliveries once the broker has the replies to their calls. A round of that costs the broker about as
 * much as a call does, so there is one at a time, and it gathers for a moment first unless it is hurried.
 */
export class Acknowledger {
  private waiting: [message: ConsumeMessage, onSent: () => void][] = [];
  private timer: NodeJS.Timeout | undefined;
  private hurried = false;
  private inRound = false;

  constructor(
    private readonly link: Link,
    private readonly notifier: Notifier,
  ) {}

  add(message: ConsumeMessage, onSent: () => void): void {
    this.waiting.push([message, onSent]);
    this.timer ??= setTimeout(() => this.hurry(), GATHER_MS);
  }

  hurry(): void {
    if (this.waiting.length === 0) return;
    this.hurried = true;
    if (this.inRound) return;
    this.inRound = true;
    setImmediate(() => {
      void this.flush().then(() => {
        this.inRound = false;
        if (this.hurried) this.hurry();
      });
    });
  }

  async flush(): Promise<void> {
    const { link, waiting } = this;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.hurried = false;
    this.waiting = [];

    await this.notifier.whenReceived();
    link.write(link.consumer, (channel) => waiting.forEach(([message]) => channel.ack(message)));
    for (const [, onSent] of waiting) onSent();
  }
}
