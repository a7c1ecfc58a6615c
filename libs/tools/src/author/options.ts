import type { Content } from '#contract';
import type { ToolContext } from './context.js';

/** A return value of this shape is sent as it is. */
export interface ToolResult {
  content: Content[];
  structuredContent?: object;
  isError?: boolean;
  _meta?: object;
}

/** What `@Tool` and `defineTool` have in common. */
export interface ToolOptions<Returned = never> {
  title?: string;
  description: string;
  /** A tool is a write unless it says otherwise. A write never runs twice, and a read may. */
  readOnly?: boolean;
  destructive?: boolean;
  idempotent?: boolean;
  /** The caller gets a call id to ask after, and need not wait. */
  longRunning?: boolean;
  /** It may put questions to its client, with `elicit`, `sample` and `listRoots`. Its calls are then stored. */
  asks?: boolean;
  timeoutMs?: number;
  /** Arguments that the gateway fills and the model never sees, each with a CEL expression. */
  inject?: Record<string, string>;
  /** Tells a chat loop to hand the result to the user, and not back to the model. */
  returnDirect?: boolean;
  /** What a 2026-07-28 client must declare to call it, such as `{ extensions: { 'io.modelcontextprotocol/tasks': {} } }`. */
  requiredCapabilities?: Record<string, object>;
  /** Any JSON, shown in the `_meta` of the tool's listing. */
  metadata?: Record<string, unknown>;
  /** Turns what the tool returned into what is sent. */
  resultConverter?: (value: Returned, context: ToolContext) => unknown;
}
