import type { Failure, Ran } from '#contract';

export const TOOL_ERROR = Symbol.for('toolgate.error');

/** A failure whose message is meant for the model. Any other exception is logged and masked. */
export class ToolError extends Error {
  override readonly name: string = 'ToolError';
  readonly [TOOL_ERROR] = true;
  /** What the caller is told of the tool's effects: `no` promises that there were none. */
  readonly ran: Ran;

  constructor(message: string, options: ErrorOptions & { ran?: Ran } = {}) {
    super(message, options);
    this.ran = options.ran ?? 'yes';
  }
}

/** Thrown by `callTool`. Left uncaught, it tells the model what the other tool said. */
export class ToolCallError extends ToolError {
  override readonly name = 'ToolCallError';

  constructor(
    readonly tool: string,
    readonly failure: Failure,
    readonly text: string,
  ) {
    // The calling tool ran, whether or not this one did.
    super(`A call to ${tool} failed with ${failure.code}: ${text}`, {
      ran: failure.ran === 'maybe' ? 'maybe' : 'yes',
    });
  }
}

/** Thrown for a question that gets no usable answer. Left uncaught, it tells the model why. */
export class QuestionError extends ToolError {
  override readonly name = 'QuestionError';
  readonly code: 'EXECUTION_ERROR' | 'TIMEOUT' | 'CANCELLED' | 'DENIED';

  constructor(problem: string, { ran = 'yes', code }: { ran?: Ran; code?: QuestionError['code'] } = {}) {
    const effects = ran === 'no' ? 'It has changed nothing.' : 'Whatever it did before that still stands.';
    super(`The tool stopped at a question to its client. ${problem}\n${effects}`, { ran });
    this.code = code ?? 'EXECUTION_ERROR';
  }
}
