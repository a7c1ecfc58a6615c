import {
  type Attributes,
  type Context,
  createTraceState,
  type HrTime,
  ROOT_CONTEXT,
  type Span as RecordedSpan,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import { StartupError } from './startup-error.js';
import { type TraceContext, traceIdOf } from './trace-context.js';

/** Room for a few seconds of spans at full speed. The SDK's own 2,048 would drop most of a burst. */
const DEFAULT_QUEUE_SIZE = 32_768;

const MAX_DRIFT_MS = 5;

export class Span implements TraceContext {
  readonly traceparent: string;

  constructor(
    readonly recorded: RecordedSpan,
    readonly tracestate: string | undefined,
  ) {
    const { traceId, spanId, traceFlags } = recorded.spanContext();
    this.traceparent = `00-${traceId}-${spanId}-0${traceFlags & 1}`;
  }

  /** `errorType` is a code or a status, never a message: messages can carry arguments. */
  end(errorType?: string, attributes?: Attributes): void {
    const { recorded } = this;
    if (attributes) recorded.setAttributes(attributes);
    if (errorType) recorded.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
    recorded.end(preciseTime());
  }
}

/** One service's spans. Context is passed by hand, which spares each call the cost of async hooks. */
export class Tracing {
  private constructor(
    private readonly tracer: Tracer,
    private readonly messagingSystem: string,
    readonly close: () => Promise<void>,
  ) {}

  /** There is none unless the standard `OTEL_*` variables ask for export, and then the SDK is not even loaded. */
  static async open(serviceName: string, environment: NodeJS.ProcessEnv): Promise<Tracing | undefined> {
    const exporter = await chooseExporter(environment);
    if (!exporter) return undefined;

    const { BasicTracerProvider, BatchSpanProcessor } = await import('@opentelemetry/sdk-trace-base');
    const resources = await import('@opentelemetry/resources');
    const resource = resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.name': serviceName }))
      .merge(resources.detectResources({ detectors: [resources.envDetector] }));
    const limits = environment.OTEL_BSP_MAX_QUEUE_SIZE ? {} : { maxQueueSize: DEFAULT_QUEUE_SIZE };
    const provider = new BasicTracerProvider({
      resource,
      spanProcessors: [new BatchSpanProcessor(exporter, limits)],
    });
    return new Tracing(provider.getTracer('toolgate'), environment.AMQP_URL ? 'rabbitmq' : 'in_process', () =>
      provider.shutdown(),
    );
  }

  /** The span of a call's way into a queue, or of its handling on the other side. */
  startMessaging(operation: 'send' | 'process', queue: string, callId: string, parent: TraceContext): Span {
    return this.start(
      `${operation} ${queue}`,
      operation === 'send' ? SpanKind.PRODUCER : SpanKind.CONSUMER,
      parent,
      {
        'messaging.system': this.messagingSystem,
        'messaging.operation.name': operation,
        'messaging.operation.type': operation,
        'messaging.destination.name': queue,
        'messaging.message.id': callId,
        'messaging.rabbitmq.destination.routing_key': this.messagingSystem === 'rabbitmq' ? queue : undefined,
      },
    );
  }

  start(name: string, kind: SpanKind, parent: TraceContext | undefined, attributes: Attributes): Span {
    const span = this.tracer.startSpan(name, { kind, startTime: preciseTime() }, contextOf(parent));
    // Given at the start, they would be copied three times for the sake of samplers, none of which reads them.
    return new Span(span.setAttributes(attributes), parent?.tracestate);
  }
}

function contextOf(parent: TraceContext | undefined): Context {
  if (!parent) return ROOT_CONTEXT;
  if (parent instanceof Span) return trace.setSpan(ROOT_CONTEXT, parent.recorded);
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId: traceIdOf(parent),
    spanId: parent.traceparent.slice(36, 52),
    traceFlags: Number.parseInt(parent.traceparent.slice(53), 16),
    traceState: parent.tracestate ? createTraceState(parent.tracestate) : undefined,
  });
}

/** What a client's span says of the server that it calls. */
export function serverAttributes(url: string): Attributes {
  const { hostname, port, protocol } = new URL(url);
  return {
    'server.address': hostname.replace(/^\[|\]$/g, ''),
    'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

let clockOrigin = performance.timeOrigin;

/** The SDK starts spans on whole milliseconds, which is longer than most steps of a call take. */
function preciseTime(): HrTime {
  const elapsed = performance.now();
  // The monotonic clock drifts from the wall clock, and stands still while the machine sleeps.
  if (Math.abs(clockOrigin + elapsed - Date.now()) > MAX_DRIFT_MS) clockOrigin = Date.now() - elapsed;
  const now = clockOrigin + elapsed;
  return [Math.floor(now / 1000), Math.floor((now % 1000) * 1e6)];
}

async function chooseExporter(environment: NodeJS.ProcessEnv): Promise<SpanExporter | undefined> {
  const endpoint = environment.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || environment.OTEL_EXPORTER_OTLP_ENDPOINT;
  const exporter = wordOf(environment.OTEL_TRACES_EXPORTER) || (endpoint ? 'otlp' : 'none');
  if (exporter === 'none' || wordOf(environment.OTEL_SDK_DISABLED) === 'true') return undefined;
  if (exporter !== 'otlp') throw new StartupError('OTEL_TRACES_EXPORTER must be otlp or none.');
  if (endpoint && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    throw new StartupError('OTEL_EXPORTER_OTLP_ENDPOINT must be a URL that starts with http:// or https://.');
  }

  const protocol = wordOf(
    environment.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || environment.OTEL_EXPORTER_OTLP_PROTOCOL,
  );
  if (protocol === 'http/json')
    return new (await import('@opentelemetry/exporter-trace-otlp-http')).OTLPTraceExporter();
  if (protocol && protocol !== 'http/protobuf') {
    throw new StartupError('OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json.');
  }
  return new (await import('@opentelemetry/exporter-trace-otlp-proto')).OTLPTraceExporter();
}

/** The specification reads its listed values in any letter case. */
function wordOf(value: string | undefined): string | undefined {
  return value?.trim().toLowerCase();
}
