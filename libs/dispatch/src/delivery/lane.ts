/** What the calls that wait for one upstream, or run on it, may hold in memory at one edge. */
export const MAX_LANE_BYTES = 128 * 2 ** 20;
/** Calls that take longer than this are sent one to a message. */
const SLOW_MICROS = 100_000;

export interface Traveller {
  /** Waiting is shared fairly between callers. */
  readonly callerId: string;
  readonly bytes: number;
  /** The lane's own mark, which spares it a set of all the calls that are under way. */
  departed?: boolean;
  depart(): void;
  turnAway(): void;
}

export interface LaneLimits {
  /** How many calls the workers can run at once. */
  capacity: number;
  maxWaiting: number;
}

/**
 * The way into one queue. It publishes only a little more than the workers can run, because the broker's queue
 * is first come, first served. The rest wait here, where callers take turns and the excess can be refused at once.
 */
export class Lane {
  /** By caller, in the order of their turns. */
  private readonly waiting = new Map<string, Traveller[]>();
  private waitingCount = 0;
  private departedCount = 0;
  private bytes = 0;
  private departedBytes = 0;
  private window = 0;
  private recentMicros = 0;

  constructor(readonly queue: string) {}

  get size(): number {
    return this.departedCount + this.waitingCount;
  }

  get slow(): boolean {
    return this.recentMicros > SLOW_MICROS;
  }

  noteDuration(micros: number): void {
    this.recentMicros += (micros - this.recentMicros) / 8;
  }

  enter(traveller: Traveller, { capacity, maxWaiting }: LaneLimits): void {
    this.window = capacity + Math.min(capacity, maxWaiting >> 1);
    while (this.size >= capacity + maxWaiting || this.bytes + traveller.bytes > MAX_LANE_BYTES) {
      const displaced = this.lastOfBusierCaller(traveller.callerId);
      if (!displaced) return traveller.turnAway();
      this.leave(displaced);
      displaced.turnAway();
    }

    this.bytes += traveller.bytes;
    if (this.waitingCount === 0 && this.open) return this.release(traveller);
    const line = this.waiting.get(traveller.callerId);
    if (line) line.push(traveller);
    else this.waiting.set(traveller.callerId, [traveller]);
    this.waitingCount++;
    this.advance();
  }

  /** Does nothing for a traveller that is not in the lane. */
  leave(traveller: Traveller): void {
    if (traveller.departed) {
      traveller.departed = false;
      this.departedCount--;
      this.departedBytes -= traveller.bytes;
    } else {
      const line = this.waiting.get(traveller.callerId) ?? [];
      const position = line.indexOf(traveller);
      if (position < 0) return;
      line.splice(position, 1);
      if (line.length === 0) this.waiting.delete(traveller.callerId);
      this.waitingCount--;
    }
    this.bytes -= traveller.bytes;
    this.advance();
  }

  /** A call that has departed cannot make room for another caller's, so those never take up all the memory. */
  private get open(): boolean {
    return this.departedCount < this.window && this.departedBytes < MAX_LANE_BYTES / 2;
  }

  private advance(): void {
    while (this.waitingCount > 0 && this.open) {
      const [callerId, line] = this.waiting.entries().next().value!;
      const next = line.shift()!;
      this.waiting.delete(callerId);
      if (line.length > 0) this.waiting.set(callerId, line);
      this.waitingCount--;
      this.release(next);
    }
  }

  private release(traveller: Traveller): void {
    traveller.departed = true;
    this.departedCount++;
    this.departedBytes += traveller.bytes;
    traveller.depart();
  }

  /** One caller may fill the lane, but only until another needs room. */
  private lastOfBusierCaller(callerId: string): Traveller | undefined {
    let longest: Traveller[] = [];
    for (const line of this.waiting.values()) if (line.length > longest.length) longest = line;
    return longest.length > (this.waiting.get(callerId)?.length ?? 0) + 1 ? longest.at(-1) : undefined;
  }
}
