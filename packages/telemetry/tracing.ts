import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
} from "@opentelemetry/api";
import { type SpanOptions, trace, type Tracer } from "@opentelemetry/api";

/** The W3C `traceparent` of each trace that a piece of work belongs to. A batch belongs to several. */
export type Traces = readonly string[];

export interface Spans {
  /** The parents for whatever this work goes on to do. */
  traces: Traces;
  end(errorType?: string, attributes?: Attributes): void;
}

const TRACEPARENT = /^00-((?!0{32})[0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/;
const NO_SPANS: Spans = { traces: [], end: () => {} };

let tracer: Tracer | undefined;

/** Starts exporting spans if the standard `OTEL_*` variables name an endpoint. Returns what flushes and stops it. */
export async function startTracing(service: string): Promise<() => Promise<void>> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT, OTEL_SDK_DISABLED } = process.env;
  if (OTEL_SDK_DISABLED === "true" || !(OTEL_EXPORTER_OTLP_ENDPOINT || OTEL_EXPORTER_OTLP_TRACES_ENDPOINT)) {
    return () => Promise.resolve();
  }
  const provider = (await import("./trace-provider.ts")).createTraceProvider(service);
  tracer = provider.getTracer("interlock");
  return () => provider.shutdown();
}

/** What a journal record keeps of the trace that it was written in. */
export function traceFieldsOf(traces: Traces): { trace_id?: string; span_id?: string } {
  const [parent] = traces;
  const context = parent === undefined ? undefined : parseTraceparent(parent);
  if (parent === undefined || context === undefined) return {};
  return { trace_id: context.traceId, span_id: isSampled(parent) ? context.spanId : undefined };
}

/** The way back into the trace that a record was written in. */
export function tracesOfRecord({ trace_id, span_id }: { trace_id?: string; span_id?: string }): Traces {
  return span_id === undefined ? [] : [`00-${trace_id}-${span_id}-01`];
}

/** Spans for work on a NATS message; see `startSpans`. */
export function startMessageSpans(subject: string, parents: Traces, root: boolean = false): Spans {
  if (tracer === undefined) return untraced(parents);
  const attributes = {
    "messaging.system": "nats",
    "messaging.operation.name": "process",
    "messaging.operation.type": "process",
    "messaging.destination.name": subject,
  };
  return startSpans(`process ${subject}`, { kind: SpanKind.CONSUMER, attributes }, parents, root);
}

function untraced(parents: Traces): Spans {
  return parents.length === 0 ? NO_SPANS : { ...NO_SPANS, traces: parents };
}

/** One span under each parent. With `root` and no parent, it may start a trace. */
export function startSpans(name: string, options: SpanOptions, parents: Traces, root: boolean = false): Spans {
  const active = tracer;
  if (active === undefined) return untraced(parents);
  const contexts = parents.flatMap((parent) => {
    const context = parseTraceparent(parent);
    return context === undefined ? [] : [trace.setSpanContext(ROOT_CONTEXT, context)];
  });
  if (root && contexts.length === 0) contexts.push(ROOT_CONTEXT);
  const spans = contexts.map((context) => active.startSpan(name, options, context));
  return {
    traces: spans.map(formatTraceparent),
    end: (errorType, attributes) => {
      for (const span of spans) {
        if (attributes !== undefined) span.setAttributes(attributes);
        if (errorType !== undefined)
          span.setAttribute("error.type", errorType).setStatus({ code: SpanStatusCode.ERROR });
        span.end();
      }
    },
  };
}

/** Whether passing this trace on would give any span. */
export function isSampled(traceparent: string): boolean {
  return tracer !== undefined && traceparent.endsWith("1");
}

function parseTraceparent(traceparent: string): SpanContext | undefined {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(traceparent) ?? [];
  if (traceId === undefined || spanId === undefined) return undefined;
  return { traceId, spanId, traceFlags: Number.parseInt(flags ?? "0", 16), isRemote: true };
}

function formatTraceparent(span: Span): string {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return `00-${traceId}-${spanId}-0${traceFlags & 1}`;
}
