/** Runs a task again and again, never twice at once. The task handles its own failures. */
export class Poll {
  private readonly timer: NodeJS.Timeout;
  private running: Promise<void> | undefined;
  private again = false;
  private closed = false;

  constructor(
    everyMs: number,
    private readonly task: () => Promise<void>,
  ) {
    this.timer = setInterval(() => {
      if (!this.running) this.runSoon();
    }, everyMs);
  }

  /** Runs it now, or as soon as the run that is under way has ended. */
  runSoon(): void {
    this.again = true;
    if (!this.closed) this.running ??= this.run();
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.timer);
    await this.running;
  }

  private async run(): Promise<void> {
    // Yields first, so that a task which asks to run again finds this run recorded.
    await Promise.resolve();
    while (this.again && !this.closed) {
      this.again = false;
      await this.task();
    }
    this.running = undefined;
  }
}
