import { isJSONRPCErrorResponse, isJSONRPCResultResponse } from '@modelcontextprotocol/server';
import { type Answer, type Json, UUID } from '#contract';
import { type Attendance, STOPPING } from '#dispatch';
import type { OpenCall } from '../protocol/open-call.js';

const MAX_ERROR_CHARACTERS = 500;

/** Before 2026-07-28, a question is a request on the call's own stream, under the question's id. */
export class ServerRequests {
  private readonly sent = new Set<string>();
  private open: readonly string[] = [];

  constructor(
    private readonly call: OpenCall,
    private readonly attendance: Attendance,
  ) {}

  async show(ids: readonly string[]): Promise<undefined> {
    this.open = ids;
    const questions = await this.attendance.read(ids.filter((id) => !this.sent.has(id)));
    for (const [id, { request }] of questions) {
      const { method, params } = request;
      this.sent.add(id);
      this.call.send(method, params.mode === 'url' ? { ...params, elicitationId: id } : params, id);
    }
  }

  /** For an edge that stops, and takes the stream with it. The tool then ends, and says what it had done. */
  async refuse(ids: readonly string[]): Promise<undefined> {
    this.withdrawAll();
    const answers = ids.map((id) => [id, STOPPING] as const);
    await this.attendance.answer(this.call.exchange.access.context.owner, answers);
  }

  /** For when no worker's word of it will come. */
  withdrawAll(): void {
    for (const id of this.open) if (this.sent.has(id)) withdraw(this.call, id);
    this.open = [];
  }
}

export function withdraw(call: OpenCall, questionId: string): void {
  if (!call.message.stateless) call.send('notifications/cancelled', { requestId: questionId });
}

/** The responses in a client's message or batch, by the id of their question. */
export function answersIn(body: Json): [id: string, Answer][] {
  return [body].flat().flatMap((message: unknown): [string, Answer][] => {
    if (!isJSONRPCResultResponse(message) && !isJSONRPCErrorResponse(message)) return [];
    const { id } = message;
    if (typeof id !== 'string' || !UUID.test(id)) return [];
    if ('result' in message) return [[id, { result: message.result as Json }]];
    return [[id, { problem: `The client refused: ${message.error.message.slice(0, MAX_ERROR_CHARACTERS)}` }]];
  });
}
