import { Injectable } from '@nestjs/common';
import { type Attributes, SpanKind } from '@opentelemetry/api';
import {
  type Cancellation,
  fail,
  type HttpOperation,
  type UpstreamCredentials,
  type UpstreamRecord,
} from '#contract';
import { Snapshots } from '#dispatch';
import { type Forwarded, type Route, Upstream } from '#forwarding';
import type { Tool } from '#policy';
import { Runtime, serverAttributes, type Span, type TraceContext, traceIdOf, type Tracing } from '#runtime';
import type { Job } from './admission.js';

/** Sends jobs to their upstreams, over connections and tokens that last as long as an upstream is unchanged. */
@Injectable()
export class Forwarder {
  private readonly upstreams = new Map<UpstreamRecord, Upstream>();
  private readonly routes = new WeakMap<Tool, Route>();
  private tracing: Tracing | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly snapshots: Snapshots,
  ) {
    snapshots.on('change', () => this.closeOutdated());
  }

  async onModuleInit(): Promise<void> {
    this.tracing = await this.runtime.tracing('worker');
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.upstreams.values()].map((upstream) => upstream.close()));
  }

  /** It never throws, so a write that was claimed always gets an outcome. */
  forward(
    { tool, prepared, caller }: Job,
    trace: TraceContext,
    cancellation: Cancellation,
  ): Promise<Forwarded> {
    const operation = tool.record.operation!;
    let route: Route;
    try {
      route = this.routeOf(tool, operation, tool.upstream!);
    } catch (error) {
      this.runtime.log.error(
        { err: error, upstream: tool.record.source, traceId: traceIdOf(trace) },
        'An upstream cannot be used',
      );
      return Promise.resolve({
        outcome: fail('EXECUTION_ERROR', "The gateway cannot use the service's settings.", 'no'),
      });
    }

    const span = this.tracing && startSpan(this.tracing, tool, trace);
    const { traceparent, tracestate } = span ?? trace;
    const request = {
      arguments: prepared.arguments,
      headers: prepared.headers,
      injected: prepared.injected,
      caller,
      traceparent,
      tracestate,
    };
    const forwarded = route.forward(request, cancellation);
    if (!span) return forwarded;
    return forwarded.then((result) => {
      const { status, outcome } = result;
      const errorType = outcome.failure && (status && status >= 300 ? String(status) : outcome.failure.code);
      span.end(errorType, { 'http.response.status_code': status });
      return result;
    });
  }

  private routeOf(tool: Tool, operation: HttpOperation, record: UpstreamRecord): Route {
    let route = this.routes.get(tool);
    if (route && this.upstreams.has(record)) return route;

    const upstream = this.upstreams.get(record) ?? new Upstream(record.settings, this.credentialsOf(record));
    this.upstreams.set(record, upstream);
    route = upstream.route(operation, { ...tool.record.rules, readOnly: tool.readOnly });
    this.routes.set(tool, route);
    return route;
  }

  private credentialsOf({ sealedCredentials }: UpstreamRecord): UpstreamCredentials | undefined {
    if (!sealedCredentials) return undefined;
    return JSON.parse(
      this.runtime.sealer.open(Buffer.from(sealedCredentials, 'base64')),
    ) as UpstreamCredentials;
  }

  /** Their running requests are left to finish. */
  private closeOutdated(): void {
    const current = new Set(this.snapshots.all().flatMap(({ catalog }) => [...catalog.upstreams.values()]));
    for (const [record, upstream] of this.upstreams) {
      if (current.has(record)) continue;
      this.upstreams.delete(record);
      void upstream.close();
    }
  }
}

const descriptions = new WeakMap<Tool, [name: string, attributes: Attributes]>();

/** The conventions require `url.full` too, which is left out because it holds arguments. */
function startSpan(tracing: Tracing, tool: Tool, parent: TraceContext): Span {
  let description = descriptions.get(tool);
  if (!description) {
    const { method, path } = tool.record.operation!;
    const attributes = {
      'http.request.method': method,
      'url.template': path,
      ...serverAttributes(tool.upstream!.settings.baseUrl),
      'toolgate.upstream': tool.record.source,
    };
    descriptions.set(tool, (description = [`${method} ${path}`, attributes]));
  }
  return tracing.start(description[0], SpanKind.CLIENT, parent, description[1]);
}
