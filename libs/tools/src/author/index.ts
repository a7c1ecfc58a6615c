/**
 * `toolgate/tools`. The worker that runs a tool may be another copy of the package, so all that is here only
 * records what the author said, under keys from the global symbol registry, and the worker's copy reads it.
 */
export type { Ability, Content, EarlierCall, Json, JsonObject, LogLevel, Progress } from '#contract';
export type { AskOptions, Elicitation, Elicited, Root, Sampled, SamplingRequest } from './asking.js';
export { type ToolCaller, ToolContext, type ToolReply } from './context.js';
export {
  type ParamType,
  Tool,
  type ToolMethodOptions,
  ToolParam,
  type ToolParamOptions,
} from './decorators.js';
export { type ArgumentsOf, type DefinedTool, defineTool, type ToolSpecification } from './define-tool.js';
export type { ToolOptions, ToolResult } from './options.js';
export { ToolRegistry } from './registry.js';
export { QuestionError, ToolCallError, ToolError } from './tool-error.js';
