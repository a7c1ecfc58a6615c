import type { LogMessage, Progress, Reply } from '#contract';

/** What a running tool has for its client. `withdrawn` is the id of a question that no longer waits. */
export type Report = { log: LogMessage } | { progress: Progress } | { withdrawn: string };

/** What processes tell each other, apart from the calls themselves. A notice may be lost with its connection. */
export interface Notices {
  reply: { id: string; reply: Reply };
  progress: { id: string; progress: Progress };
  report: { id: string; report: Report };
  /** A stored call has a new question, an answer or an end. */
  ring: { id: string };
  /** A worker is about to run a coded read. */
  taken: { id: string; worker: string };
  /** A worker hands a call back unrun. `redelivered` means that another worker had it first and went away. */
  returned: { id: string; redelivered: boolean };
  cancel: { id: string };
  /** A work queue was made at this time, so whatever was sent to it before is gone. */
  queueCreated: { queue: string; at: number };
  /** A worker wants more of a capped upstream's slots, or has given some up. */
  slotsChanged: { worker: string };
  /** The catalog has a new revision. */
  changed: object;
  /** A client cancels a request that some edge may be serving. */
  cancelRequest: { callerId: string; session: string; requestId: string | number };
  /** Asks the edge that holds an SSE stream whether it is open, and is this caller's. */
  findStream: { session: string; callerId: string; question: string; replyTo: string };
  foundStream: { question: string; open: boolean };
  /** A message too long for the broker comes in pieces, each with its place in the whole. */
  writeStream: { session: string; from: string; text: string; start: number; length: number };
}

export type NoticeType = keyof Notices;
export type Notice = { [Type in NoticeType]: { type: Type } & Notices[Type] }[NoticeType];
