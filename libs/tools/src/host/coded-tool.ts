import {
  fail,
  type FailureCode,
  type JsonObject,
  type Outcome,
  type Ran,
  type ToolDefinition,
} from '#contract';
import type { ToolContext } from '../author/context.js';
import type { ToolOptions } from '../author/options.js';
import { QuestionError, TOOL_ERROR, type ToolError } from '../author/tool-error.js';
import { nativeNumbers } from './numbers.js';
import { outcomeOf } from './result.js';

/** A tool as a worker holds it, whichever way it was written. */
export interface CodedTool {
  definition: ToolDefinition;
  /** Where it is written, such as `OrderTools.refund`. */
  origin: string;
  resultConverter: ToolOptions['resultConverter'];
  /** Checks the arguments and runs the author's function, calling `enter` just before that. */
  invoke(args: Record<string, unknown>, context: ToolContext, enter: () => void): Promise<unknown>;
}

/** Turns a call away before the author's function has it. The message is for the model. */
export class Rejection extends Error {
  constructor(
    readonly code: 'INVALID_ARGUMENTS' | 'DENIED',
    message: string,
  ) {
    super(message);
  }
}

/** It never throws. An exception that is not meant for the model goes to `onFault`, and is masked. */
export async function runTool(
  tool: CodedTool,
  args: JsonObject,
  context: ToolContext,
  onFault: (error: unknown) => void,
): Promise<Outcome> {
  let ran = 'no' as Ran;
  try {
    const value = await tool.invoke(nativeNumbers(args), context, () => (ran = 'maybe'));
    ran = 'yes';
    return outcomeOf(tool.resultConverter ? await tool.resultConverter(value as never, context) : value);
  } catch (error) {
    if (error instanceof Rejection) return fail(error.code, error.message);
    if (isToolError(error)) {
      const code = error instanceof QuestionError ? error.code : 'EXECUTION_ERROR';
      return told(code, error.message, ran === 'maybe' ? error.ran : ran);
    }

    onFault(error);
    const what =
      ran === 'yes' ? 'The tool ran, but its result could not be sent.' : 'The tool failed unexpectedly.';
    const { traceId } = context;
    const outcome = fail(
      'EXECUTION_ERROR',
      `${what} The cause is in the log, under the trace ${traceId}.`,
      ran,
    );
    return { ...outcome, meta: { 'toolgate/fault': { traceId } } };
  }
}

function isToolError(error: unknown): error is ToolError {
  return typeof error === 'object' && error !== null && TOOL_ERROR in error;
}

/** The author's words stand alone, except that a model must hear when a repeat is unsafe. */
function told(code: FailureCode, message: string, ran: Ran): Outcome {
  if (ran === 'maybe' || message === '') return fail(code, message || 'The tool failed.', ran);
  return { content: [{ type: 'text', text: message }], failure: { code, ran } };
}
