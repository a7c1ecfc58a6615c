// Parts that start and stop with a suite or a test. They are not in the index, which also serves scripts without Vitest.
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Upstream } from './peers/upstream.js';
import { Stack, type StackOptions, startStack } from './product/stack.js';

/** It is running by the time of any hook that is declared after it. */
export function stackForSuite(options: StackOptions = {}): Stack {
  const stack = new Stack(options.env);
  beforeAll(() => stack.start(options));
  afterAll(() => stack.stop());
  return stack;
}

export function upstreamForSuite(): Upstream {
  const upstream = new Upstream();
  beforeAll(async () => {
    await upstream.start();
    return () => upstream.close();
  });
  return upstream;
}

export async function stackForTest(options?: StackOptions): Promise<Stack> {
  const stack = await startStack(options);
  onTestFinished(() => stack.stop());
  return stack;
}
