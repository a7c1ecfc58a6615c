import type { AskedClient } from './asking.js';
import type { CallerContext } from './caller.js';
import type { EarlierCall } from './earlier-calls.js';
import type { JsonObject } from './json.js';
import type { Outcome } from './outcome.js';

/** Raised only by a change that the previous release could not read. */
export const ENVELOPE_FORMAT = 1;

/** A call whose worker went away this many times is taken to be the cause. */
export const MAX_LOST_WORKERS = 3;

/** How long one copy of a stored call waits for a worker. Then it is dropped, and a new one published. */
export const STORED_COPY_MS = 3000;

export const NO_LEDGER_DETAIL = 'The record of calls cannot be reached, and no write runs without it.';

/** The envelope in which a call travels. It never holds a credential, a secret or a URL. */
export interface ToolCall {
  id: string;
  gateway: string;
  /** The revision of the gateway that allowed the call. */
  revision: number;
  tool: string;
  toolId: string;
  /** The revision at which the tool or its upstream last changed. */
  toolRevision: number;
  /** Checked, and with the injected ones filled in. */
  arguments: JsonObject;
  /** A write is claimed in the ledger before it runs. */
  write: boolean;
  context: CallerContext;
  /** Set for a call that is long, approved or asks. No reply is sent: its row in the ledger is all that it has. */
  stored?: {
    approvedRevision?: number;
    /** For a tool that asks. */
    client?: AskedClient;
    /** Whether the client's request waits for it, instead of being answered as pending. */
    attended?: boolean;
  };
  /** For a coded tool, if the client told of any. */
  earlierCalls?: EarlierCall[];
  /** For a call that a tool made: how many tools lie above it. */
  depth?: number;
  /** Whether the caller listens for progress. */
  progress?: boolean;
  traceparent: string;
  tracestate?: string;
  /** Times are milliseconds since 1970. */
  startedAt: number;
  deadline: number;
  /** Microseconds from the request's arrival to its first publication. */
  edgeMicros: number;
  /** The address of the process that waits for the reply. */
  replyTo: string;
  /** How many copies that could run have been published, and when the last was. */
  copies: number;
  sentAt: number;
}

/** Where a call's time went, in microseconds. The worker's time excludes the upstream's. */
export interface Timing {
  queue: number;
  worker: number;
  upstream: number;
}

export interface Reply {
  /** Absent when it is too large for a message, and waits in the store under the call's id. */
  outcome?: Outcome;
  timing?: Timing;
  /** The upstream's HTTP status. */
  status?: number;
  /**
   * `recorded`: the worker holds the call's row in the ledger.
   * `refused`: this copy was turned away before it ran, which says nothing of other copies.
   */
  ledger?: 'recorded' | 'refused';
  /** For the audit, why a call was refused. It never reaches the model. */
  reason?: string;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** Whole microseconds since an earlier reading of `performance.now()`. */
export function microsSince(start: number): number {
  return Math.round((performance.now() - start) * 1000);
}
