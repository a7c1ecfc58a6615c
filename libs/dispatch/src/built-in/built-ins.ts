import type { CallerContext } from '#contract';
import { ArgumentChecker, type ListedTool, type Snapshot } from '#policy';
import type { Runtime } from '#runtime';
import { Payloads } from '#store';
import { ReadCache } from '../repeats/read-cache.js';
import { StoredCalls } from '../stored/stored-calls.js';
import { type BuiltInTool, listingOf } from './built-in-tool.js';
import { CANCEL_PENDING_CALL, CancelPendingCall, mayPend } from './cancel-pending-call.js';
import { GET_RESULT, GetResult } from './get-result.js';
import { INVOKE_TOOL } from './invoke-tool.js';
import { SEARCH_TOOLS, SearchTools } from './search-tools.js';

const BESIDE_TOOLS = [GET_RESULT].map(listingOf);
const INSTEAD_OF_TOOLS = [...BESIDE_TOOLS, ...[INVOKE_TOOL, SEARCH_TOOLS].map(listingOf)];

export interface CheckedBuiltIn {
  readonly readOnly: true;
  tool: BuiltInTool;
  checker: ArgumentChecker;
}

export async function openBuiltIns(runtime: Runtime): Promise<Map<string, CheckedBuiltIn>> {
  const storedCalls = await runtime.share(StoredCalls);
  const tools: BuiltInTool[] = [
    new SearchTools(),
    new GetResult(await runtime.share(Payloads), storedCalls, await runtime.share(ReadCache)),
    new CancelPendingCall(storedCalls),
  ];
  return new Map(
    tools.map((tool) => [
      tool.definition.name,
      { readOnly: true, tool, checker: new ArgumentChecker(tool.definition) },
    ]),
  );
}

/** What `tools/list` shows the caller: the gateway's own tools in order of name, then the built-in ones. */
export function listTools(
  { gateway, catalog }: Snapshot,
  context: CallerContext,
): { own: ListedTool[]; builtIn: ListedTool[] } {
  const tools = catalog.list(context);
  if (tools.length === 0) return { own: [], builtIn: [] };
  const forPending = tools.some(mayPend) ? [listingOf(CANCEL_PENDING_CALL)] : [];
  return gateway.listing === 'invoker'
    ? { own: [], builtIn: [...INSTEAD_OF_TOOLS, ...forPending] }
    : { own: tools.map((tool) => tool.listing), builtIn: [...BESIDE_TOOLS, ...forPending] };
}

export function listBuiltIns(): ListedTool[] {
  return INSTEAD_OF_TOOLS;
}
