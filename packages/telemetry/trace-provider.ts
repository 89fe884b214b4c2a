import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { VERSION } from "#core/package-root";

/** In a module of its own, so that a process with no telemetry never loads the SDK. */
export function createTraceProvider(service: string): NodeTracerProvider {
  const identity = { "service.name": service, "service.namespace": "interlock", "service.version": VERSION };
  return new NodeTracerProvider({
    resource: defaultResource()
      .merge(detectResources({ detectors: [envDetector] }))
      .merge(resourceFromAttributes(identity)),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
}
