import type { Schemas } from '#admin-api';
import type { GatewayOptions } from '../commands/options.js';
import { connect, dataOf, flag } from './admin-client.js';
import { readAssignments } from './assignments.js';
import { EXIT } from './command-error.js';
import { findKey } from './keys.js';
import { answer, remark, withProgress } from './terminal.js';
import { readText } from './text-file.js';

type Trial = Schemas['TrialReply'];

export interface CallOptions extends GatewayOptions {
  as?: string;
  attribute?: string[];
  dryRun?: boolean;
  verbose?: boolean;
}

export async function callTool(name: string, words: string[], options: CallOptions): Promise<void> {
  const { gateway, dryRun } = options;
  const admin = connect(options);
  const piped = words.includes('-') ? (await readText('-')).trim() : '';
  const body = {
    arguments: readAssignments(words.map((word) => (word === '-' ? piped : word))),
    attributes: readAssignments(options.attribute),
    keyId: options.as === undefined ? undefined : (await findKey(admin, gateway, options.as)).id,
  };
  const params = { path: { gateway, name }, query: { dryRun: flag(dryRun) } };
  const trial = await withProgress(
    `Calling ${name}`,
    dataOf(admin.POST('/api/gateways/{gateway}/tools/{name}/try', { params, body })),
  );

  const { result, request, reason, callId } = trial;
  if (options.verbose && request && result && !options.json) remark(`${describeRequest(request)}\n`);
  answer(options, trial, describe);

  if (result?.failure) {
    process.exitCode = EXIT.failed;
    const why = reason ? ` ${reason}` : '';
    if (!options.json) remark(`\n${result.failure.code} (ran: ${result.failure.ran}).${why}`);
    if (!options.json && result.failure.code === 'INVALID_ARGUMENTS') adviseOnText(words);
  } else if (result?.meta?.['toolgate/pending']) {
    process.exitCode = EXIT.pending;
    const next = trial.needsApproval ? 'approvals approve' : 'calls show';
    if (!options.json) remark(`\nNext: toolgate ${next} ${callId} --gateway ${gateway}`);
  }
}

function adviseOnText(words: string[]): void {
  const word = words.find((candidate) => /^[\w.-]+=(-?[\d.]+|true|false|\[.*]|\{.*})$/s.test(candidate));
  const name = word?.split('=')[0];
  if (name) remark(`${name}=… sends text. For a number, a boolean, a list or an object, write ${name}:=…`);
}

export function describeOutcome({ content }: Schemas['Outcome']): string {
  return content
    .map((part) => (part.type === 'text' ? part.text : `(A part of the type ${part.type}. --json shows it.)`))
    .join('\n');
}

function describe({ result, request, needsApproval }: Trial): string {
  if (result) return describeOutcome(result);
  const preview = request ? describeRequest(request) : 'The call is allowed. It makes no HTTP request.';
  return needsApproval ? `${preview}\n\nIt would wait for approval.` : preview;
}

function describeRequest({ method, url, headers, body }: Schemas['RequestPreview']): string {
  const head = [`${method} ${url}`, ...headers.map(({ name, value }) => `${name}: ${value}`)].join('\n');
  return body === null ? head : `${head}\n\n${body}`;
}
