import type { IncomingHttpHeaders } from 'node:http';
import { request } from 'undici';
import { until } from '../system/until.js';
import type { HttpRequest } from './raw-http.js';

/** An event stream that is read as it arrives. */
export class RawStream {
  text = '';
  /** Whether the server has finished it in good order, and not by breaking off. */
  finished = false;
  readonly ended: Promise<void>;

  constructor(
    readonly status: number,
    readonly headers: IncomingHttpHeaders,
    private readonly body: AsyncIterable<Buffer> & { destroy(): unknown },
  ) {
    this.ended = this.read().catch(() => {});
  }

  /** The complete events that hold JSON. */
  get messages(): any[] {
    return [...this.text.matchAll(/^data: ?([[{].*)\n\n/gm)].map(([, json]) => JSON.parse(json!));
  }

  /** Where an HTTP+SSE stream wants its messages. */
  endpoint(): Promise<string> {
    return until('the endpoint event', () => /^event: endpoint\ndata: (.+)\n/m.exec(this.text)?.[1]);
  }

  answerTo(id: string | number): Promise<any> {
    return until(`the answer to ${id}`, () => this.messages.find((message) => message.id === id));
  }

  close(): void {
    this.body.destroy();
  }

  private async read(): Promise<void> {
    const decoder = new TextDecoder();
    for await (const chunk of this.body) this.text += decoder.decode(chunk, { stream: true });
    this.finished = true;
  }
}

/** Resolves once the headers have come. With a body, the request is a POST. */
export async function openStream(url: string, { headers, body }: HttpRequest = {}): Promise<RawStream> {
  const response = await request(url, {
    method: body ? 'POST' : 'GET',
    headers: {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...headers,
    },
    body: body ? JSON.stringify(body) : undefined,
  });
  return new RawStream(response.statusCode, response.headers, response.body);
}
