import { type Attributes, type Context, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { type SpanOptions, trace, TraceFlags, type Tracer } from "@opentelemetry/api";
import type { Sampling } from "./settings.ts";

/** The W3C `traceparent` of each trace that a piece of work belongs to. A batch belongs to several. */
export interface Traces extends ReadonlyArray<string> {
  /** For a batch, how many actions it holds, traced or not. */
  readonly batchSize?: number;
}

export interface Spans {
  /** The parents for whatever this work goes on to do. */
  traces: Traces;
  /** Whether `end` does anything, and so whether attributes are worth making. */
  recording: boolean;
  end(errorType?: string, attributes?: Attributes): void;
}

export interface Tracing extends Sampling {
  /** Records every span that it is asked for. */
  tracer: Tracer;
  /** Whether a trace that began elsewhere falls within the ratio. */
  keepsId(traceId: string): boolean;
}

/** A later version may add fields, and is read as far as this one goes. */
const TRACEPARENT = /^(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}(?:$|-)/;
const NO_SPANS: Spans = { traces: [], recording: false, end: () => {} };

let tracing: Tracing | undefined;

export function useTracer(given: Tracing | undefined): void {
  tracing = given;
}

/** What a journal record or a log line keeps of the trace that it was written in. */
export function traceFieldsOf(traces: Traces): { trace_id?: string; span_id?: string } {
  const parent = traces[0];
  if (parent === undefined || !TRACEPARENT.test(parent)) return {};
  return { trace_id: traceIdOf(parent), span_id: isSampled(parent) ? spanIdOf(parent) : undefined };
}

/** The way back into the trace that a record was written in. */
export function tracesOfRecord({ trace_id, span_id }: { trace_id?: string; span_id?: string }): Traces {
  return span_id === undefined ? [] : [`00-${trace_id}-${span_id}-01`];
}

/** Whether passing this trace on would give any span. */
export function isSampled(traceparent: string): boolean {
  return tracing !== undefined && hasSampledFlag(traceparent);
}

/** Spans for work on a NATS message; see `startSpans`. */
export function startMessageSpans(subject: string, parents: Traces, entry: boolean = false): Spans {
  return start(parents, entry, () => messaging("process", SpanKind.CONSUMER, subject, parents.batchSize));
}

/** Spans for publishing a NATS message. */
export function startSendSpans(subject: string, parents: Traces): Spans {
  return start(parents, false, () => messaging("send", SpanKind.PRODUCER, subject));
}

/**
 * One span under each parent that is sampled. `entry` is for a request from outside: there, and only there, the sampler
 * is asked, and a trace may start. So a trace is whole or absent, whatever the sampler.
 */
export function startSpans(name: string, options: SpanOptions, parents: Traces, entry: boolean = false): Spans {
  return start(parents, entry, () => [name, options]);
}

type Description = [name: string, options: SpanOptions];

function messaging(operation: string, kind: SpanKind, subject: string, batchSize?: number): Description {
  const attributes = {
    "messaging.system": "nats",
    "messaging.operation.name": operation,
    "messaging.operation.type": operation,
    "messaging.destination.name": subject,
    "messaging.batch.message_count": batchSize,
  };
  return [`${operation} ${subject}`, { kind, attributes }];
}

function start(given: Traces, entry: boolean, describe: () => Description): Spans {
  const parents = entry && given.length > 0 ? admitted(given[0] ?? "") : given;
  if (parents.length === 0) {
    const starts = entry && tracing !== undefined && Math.random() < tracing.ratio;
    return starts ? record([ROOT_CONTEXT], describe()) : NO_SPANS;
  }
  if (!parents.some(isSampled)) return { traces: parents, recording: false, end: () => {} };
  return record(parents.filter(isSampled).map(contextOf), describe());
}

/** A caller's `traceparent` with the sampler's choice in it; nothing if it is broken. */
function admitted(parent: string): Traces {
  if (!TRACEPARENT.test(parent)) return [];
  const sampled =
    tracing === undefined || tracing.followsCaller ? hasSampledFlag(parent) : tracing.keepsId(traceIdOf(parent));
  return [`00${parent.slice(2, 53)}${sampled ? "01" : "00"}`];
}

function record(contexts: readonly Context[], [name, options]: Description): Spans {
  const spans = contexts.flatMap((context) => tracing?.tracer.startSpan(name, options, context) ?? []);
  return {
    traces: spans.map(traceparentOf),
    recording: true,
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

function contextOf(parent: string): Context {
  const ids = { traceId: traceIdOf(parent), spanId: spanIdOf(parent) };
  return trace.setSpanContext(ROOT_CONTEXT, { ...ids, traceFlags: TraceFlags.SAMPLED, isRemote: true });
}

function traceparentOf(span: Span): string {
  const { traceId, spanId } = span.spanContext();
  return `00-${traceId}-${spanId}-01`;
}

function traceIdOf(traceparent: string): string {
  return traceparent.slice(3, 35);
}

function spanIdOf(traceparent: string): string {
  return traceparent.slice(36, 52);
}

/** It is one bit of the flags: many SDKs send 03. */
function hasSampledFlag(traceparent: string): boolean {
  return (Number.parseInt(traceparent.charAt(54), 16) & 1) === 1;
}
