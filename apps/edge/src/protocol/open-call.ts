import type { RequestId } from '@modelcontextprotocol/server';
import { Cancellation, type LogLevel, type Progress, stringifyJson } from '#contract';
import type { CallMessage } from './direct-call.js';
import type { Exchange } from './exchange.js';

/** A call that a client waits for. Cancelling it stops the tool. */
export class OpenCall extends Cancellation {
  constructor(
    readonly exchange: Exchange,
    readonly message: CallMessage,
  ) {
    super();
  }

  /** Called now and then while the call lasts. */
  keepAlive: (() => void) | undefined;
  /** Writes to the stream that the response will go on, if there can be one. */
  notify: ((message: string) => void) | undefined;
  /** The id of the call whose reports it gets. */
  hears: string | undefined;
  /** Set once its tool has logged. It gives the client's level, after the messages so far have gone out. */
  logging: Promise<LogLevel | undefined> | undefined;

  get progressToken(): RequestId | undefined {
    const { progressToken } = this.message.meta;
    return typeof progressToken === 'string' || typeof progressToken === 'number' ? progressToken : undefined;
  }

  /** A notification, or with an id a request. */
  send(method: string, params: object, id?: string): void {
    this.notify?.(stringifyJson({ jsonrpc: '2.0', id, method, params }));
  }

  sendProgress(progress: Progress): void {
    const { progressToken } = this;
    if (progressToken !== undefined) this.send('notifications/progress', { progressToken, ...progress });
  }
}
