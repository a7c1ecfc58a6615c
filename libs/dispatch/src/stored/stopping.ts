import type { Answer } from '#contract';
import type { Runtime } from '#runtime';

/** Enough for a model's sample, and well within the time after which a supervisor kills a process. */
const GRACE_MS = 10_000;

export const STOPPING: Answer = {
  problem: 'The gateway is stopping, and can wait no longer for the answer.',
};

/**
 * A process that is killed at a question leaves its write unknown, so one that stops ends its questions itself.
 * An embedded install's only port is closed by then, so no answer could come.
 */
export function waitsNoLonger({ stoppingSince, settings }: Runtime): boolean {
  return stoppingSince !== undefined && (settings.embedded || performance.now() - stoppingSince > GRACE_MS);
}
