export type { Elicitation, Root, SamplingRequest } from './author/asking.js';
export type { ToolReply } from './author/context.js';
export type { Respondent } from './host/asker.js';
export { asArguments, createContext, replyOf } from './host/call-context.js';
export { type CodedTool, runTool } from './host/coded-tool.js';
export { DefinitionError } from './host/definition.js';
export type { Frameworks } from './host/nest-tools.js';
export { outcomeOf } from './host/result.js';
export { ToolSet } from './host/tool-set.js';
