import { LOG_LEVELS, type LogLevel, type LogMessage, parseJson } from '#contract';
import { writeJson } from './numbers.js';

const MAX_MESSAGES = 1000;
const MAX_BYTES = 2 ** 20;
const ENOUGH: LogMessage = {
  level: 'warning',
  data: `A call may log ${MAX_MESSAGES} messages, of ${MAX_BYTES / 2 ** 20} MiB in all. The rest are dropped.`,
};

/** One call's `log`. As with progress, a faulty message is no reason to fail the work that it speaks of. */
export function clientLog(send: (message: LogMessage) => void): (level: LogLevel, data: unknown) => void {
  let messages = 0;
  let bytes = 0;
  const isFull = (): boolean => messages > MAX_MESSAGES || bytes > MAX_BYTES;

  return (level, data) => {
    if (isFull() || !LOG_LEVELS.includes(level)) return;
    const json = jsonOf(data);
    messages++;
    bytes += Buffer.byteLength(json);
    send(isFull() ? ENOUGH : { level, data: parseJson(json) });
  };
}

function jsonOf(data: unknown): string {
  try {
    return writeJson(data instanceof Error ? data.message : data);
  } catch {
    return '"The message has no JSON form."';
  }
}
