import { createSecureContext, rootCertificates } from 'node:tls';
import { Agent, buildConnector, Pool } from 'undici';
import { Cancellation } from '#contract';
import { exchange, type Breakdown, type HttpRequest, type HttpResponse } from './exchange.js';

const MAX_RESPONSE_BYTES = 16 * 2 ** 20;
const CONNECT_TIMEOUT_MS = 10_000;

/** A call's deadline is the only clock, since a long call may rightly be silent for hours. */
const CLIENT_OPTIONS = { pipelining: 1, headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: 64 * 1024 };

/** The sockets of one upstream: a pool for its calls, and others for its tokens and documents. */
export class Connections {
  /** The IP addresses that the upstream's name has led to, which its error pages may echo. */
  readonly addresses = new Set<string>();
  private readonly pool: Pool;
  private readonly agent: Agent;
  private holders = 0;
  private onIdle: (() => void) | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    readonly origin: string,
    ca: string | undefined,
  ) {
    // The public authorities stay, because a token endpoint is often outside the private network.
    const secureContext = ca ? createSecureContext({ ca: [...rootCertificates, ca] }) : undefined;
    const connect = buildConnector({ secureContext, timeout: CONNECT_TIMEOUT_MS });
    this.agent = new Agent({ ...CLIENT_OPTIONS, connect });
    this.pool = new Pool(origin, {
      ...CLIENT_OPTIONS,
      connect: (options, callback) =>
        connect(options, (...result) => {
          const address = result[1]?.remoteAddress;
          if (address) this.addresses.add(address);
          callback(...result);
        }),
    });
  }

  send(request: HttpRequest, cancellation: Cancellation): Promise<HttpResponse | Breakdown> {
    return exchange(this.pool, this.origin, request, MAX_RESPONSE_BYTES, cancellation);
  }

  /** A request that belongs to no call, and so has a timeout of its own. */
  async sendAside(
    origin: string,
    request: HttpRequest,
    limits: { bytes: number; timeoutMs: number },
  ): Promise<HttpResponse | Breakdown> {
    const cancellation = new Cancellation();
    const timer = setTimeout(() => cancellation.cancel('deadline'), limits.timeoutMs);
    const ending = await exchange(this.agent, origin, request, limits.bytes, cancellation);
    clearTimeout(timer);
    return ending;
  }

  /** Keeps the sockets open until `release`, so that a call between two attempts outlives `close`. */
  hold(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders === 0) this.onIdle?.();
  }

  close(): Promise<void> {
    return (this.closing ??= this.closeWhenIdle());
  }

  private async closeWhenIdle(): Promise<void> {
    if (this.holders > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    // What is left was abandoned by its caller, such as a connection that is still being opened.
    await Promise.all([this.pool.destroy(), this.agent.destroy()]);
  }
}
