import { randomUUID } from "node:crypto";
import { ROOT_CONTEXT } from "@opentelemetry/api";
import { getNumberFromEnv, setGlobalErrorHandler } from "@opentelemetry/core";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { Resource } from "@opentelemetry/resources";
import { type IMetricReader, MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { AlwaysOnSampler, BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { SamplingDecision, TraceIdRatioBasedSampler } from "@opentelemetry/sdk-trace-node";
import { VERSION } from "#core/package-root";
import { atMostEvery, type Log } from "./log.ts";
import { useMeter } from "./metrics.ts";
import type { Protocol, Sampling, TelemetrySettings } from "./settings.ts";
import { useTracer } from "./tracing.ts";

const COMPLAIN_MS = 60_000;
const EXPORT_INTERVAL_MS = 60_000;
const EXPORT_TIMEOUT_MS = 30_000;

const TRACE_EXPORTERS = {
  "http/protobuf": () => import("@opentelemetry/exporter-trace-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-trace-otlp-http"),
  grpc: () => import("@opentelemetry/exporter-trace-otlp-grpc"),
};
const METRIC_EXPORTERS = {
  "http/protobuf": () => import("@opentelemetry/exporter-metrics-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-metrics-otlp-http"),
  grpc: () => import("@opentelemetry/exporter-metrics-otlp-grpc"),
};

interface Provider {
  shutdown(): Promise<void>;
}

/** A part that cannot start is reported and left out: telemetry never keeps a service from running. */
export async function startProviders(service: string, settings: TelemetrySettings, log: Log): Promise<Provider[]> {
  const mayComplain = atMostEvery(COMPLAIN_MS);
  setGlobalErrorHandler((error) => {
    if (mayComplain()) log.warn({ err: error }, "cannot export telemetry");
  });
  const without =
    (what: string) =>
    (error: unknown): undefined => {
      log.error({ err: error }, `running without ${what}`);
    };

  const resource = resourceOf(service);
  const { traces, metrics, prometheus, sampling } = settings;
  const readers = [
    metrics && (await pushingReader(metrics).catch(without("OTLP metrics"))),
    prometheus && (await scrapedReader(prometheus, log).catch(without("Prometheus metrics"))),
  ].filter((reader) => reader !== undefined);
  return [
    traces && (await startTraces(resource, traces, sampling).catch(without("traces"))),
    readers.length > 0 ? startMetrics(resource, readers) : undefined,
  ].filter((provider) => provider !== undefined);
}

function resourceOf(service: string): Resource {
  const identity = {
    "service.name": service,
    "service.namespace": "interlock",
    "service.version": VERSION,
    // Without it, the counters of two replicas would overwrite each other.
    "service.instance.id": randomUUID(),
  };
  return defaultResource()
    .merge(resourceFromAttributes(identity))
    .merge(detectResources({ detectors: [envDetector] }));
}

async function startTraces(resource: Resource, protocol: Protocol, sampling: Sampling): Promise<Provider> {
  const { OTLPTraceExporter } = await TRACE_EXPORTERS[protocol]();
  const provider = new BasicTracerProvider({
    resource,
    // tracing.ts samples before it makes a span, since even a span that is dropped costs microseconds.
    sampler: new AlwaysOnSampler(),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const byId = new TraceIdRatioBasedSampler(sampling.ratio);
  useTracer({
    ...sampling,
    tracer: provider.getTracer("interlock", VERSION),
    keepsId: (traceId) => byId.shouldSample(ROOT_CONTEXT, traceId).decision === SamplingDecision.RECORD_AND_SAMPLED,
  });
  return provider;
}

function startMetrics(resource: Resource, readers: IMetricReader[]): Provider {
  const provider = new MeterProvider({ resource, readers });
  useMeter(provider.getMeter("interlock", VERSION));
  return provider;
}

async function pushingReader(protocol: Protocol): Promise<IMetricReader> {
  const { OTLPMetricExporter } = await METRIC_EXPORTERS[protocol]();
  const interval = getNumberFromEnv("OTEL_METRIC_EXPORT_INTERVAL") ?? EXPORT_INTERVAL_MS;
  return new PeriodicExportingMetricReader({
    exporter: new OTLPMetricExporter(),
    exportIntervalMillis: interval,
    exportTimeoutMillis: Math.min(interval, getNumberFromEnv("OTEL_METRIC_EXPORT_TIMEOUT") ?? EXPORT_TIMEOUT_MS),
  });
}

async function scrapedReader(address: { host: string; port: number }, log: Log): Promise<IMetricReader> {
  const { PrometheusExporter } = await import("@opentelemetry/exporter-prometheus");
  const exporter = new PrometheusExporter({ ...address, preventServerStart: true, withoutScopeInfo: true });
  await exporter.startServer();
  log.info(address, "serving Prometheus metrics");
  return exporter;
}
