import type { Dispatcher } from 'undici';
import type { Cancellation } from '#contract';
import { decompress } from './decompress.js';
import { Problem } from './problem.js';

export interface HttpRequest {
  method: string;
  path: string;
  /** Names and values in turn. */
  headers: string[];
  body?: string | Buffer;
}

export type ResponseHeaders = Record<string, string | string[] | undefined>;

export interface HttpResponse {
  problem?: undefined;
  status: number;
  headers: ResponseHeaders;
  /** Decompressed. */
  body: Buffer;
}

/** An exchange that ended without a whole response. */
export interface Breakdown {
  problem: Problem;
  /** False only if no byte of the request was written. */
  sent: boolean;
  /** Set if the response had begun. */
  status?: number;
}

export function headerOf(headers: ResponseHeaders, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.at(-1) : value;
}

/** One request, written at most once, and its response. The promise never rejects. */
export function exchange(
  dispatcher: Dispatcher,
  origin: string,
  { method, path, headers, body }: HttpRequest,
  limitBytes: number,
  cancellation: Cancellation,
): Promise<HttpResponse | Breakdown> {
  return new Promise((resolve) => {
    const handler = new ExchangeHandler(method, limitBytes, resolve);
    cancellation.onCancel(() => handler.stop(Problem.STOPPED));
    if (!cancellation.reason)
      dispatcher.dispatch(
        { origin, method, path, headers, body, idempotent: false, blocking: false },
        handler,
      );
  });
}

class ExchangeHandler implements Dispatcher.DispatchHandler {
  /** undici hands it over just before it writes the first byte, so it doubles as the proof of sending. */
  private controller: Dispatcher.DispatchController | undefined;
  private ended = false;
  private status: number | undefined;
  private headers: ResponseHeaders = {};
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly method: string,
    private readonly limitBytes: number,
    private readonly resolve: (ending: HttpResponse | Breakdown) => void,
  ) {}

  stop(problem: Problem): void {
    if (this.ended) return;
    this.ended = true;
    this.chunks = [];
    this.resolve({ problem, sent: this.controller !== undefined, status: this.status });
    this.controller?.abort(new Error(problem.description));
  }

  /** Aborting here keeps the request off the wire: after a stop, and when undici queues it a second time. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.ended || this.controller)
      controller.abort(Object.assign(new Error('closed'), { code: 'ECONNRESET' }));
    else this.controller = controller;
  }

  onResponseStart(
    _controller: Dispatcher.DispatchController,
    status: number,
    headers: ResponseHeaders,
  ): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    if (!this.isBodiless && Number(headers['content-length']) > this.limitBytes) {
      this.stop(Problem.tooLarge(this.limitBytes));
    }
  }

  onResponseData(_controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > this.limitBytes) this.stop(Problem.tooLarge(this.limitBytes));
    else this.chunks.push(chunk);
  }

  onResponseEnd(): void {
    if (this.ended) return;
    this.ended = true;
    const { status = 0, headers, chunks } = this;
    const body = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks, this.size);
    const coding = headers['content-encoding'];
    if (coding === undefined || body.length === 0) return this.resolve({ status, headers, body });

    void decompress(body, String(coding), this.limitBytes).then((plain) =>
      this.resolve(
        plain instanceof Problem ? { problem: plain, sent: true, status } : { status, headers, body: plain },
      ),
    );
  }

  onResponseError(_controller: Dispatcher.DispatchController, error: Error): void {
    // undici holds even a 204 or a 304 to its `Content-Length`, though such a response is whole with its headers.
    if (this.isBodiless) this.onResponseEnd();
    else this.stop(Problem.of(error));
  }

  private get isBodiless(): boolean {
    return (
      this.status === 204 || this.status === 304 || (this.method === 'HEAD' && this.status !== undefined)
    );
  }
}
