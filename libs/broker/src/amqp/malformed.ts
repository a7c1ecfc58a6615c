import { type Logger, messageOf } from '#runtime';

/** An exception in a consumer would fail the link, and with it every other queue. */
export function dropIfMalformed<Result>(log: Logger, queue: string, read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    log.error({ queue, cause: messageOf(error) }, 'Dropped a malformed message');
    return undefined;
  }
}
