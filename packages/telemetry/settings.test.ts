import { expect, test } from "vitest";
import { telemetryEnvironment, telemetrySettings } from "./settings.ts";

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.example:4318" };
const OFF = { traces: undefined, metrics: undefined, prometheus: undefined };

test.each([
  [{}, OFF],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: " ", OTEL_SERVICE_NAME: "x" }, OFF],
  [ENDPOINT, { ...OFF, traces: "http/protobuf", metrics: "http/protobuf" }],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: "TRUE", OTEL_METRICS_EXPORTER: "prometheus" }, OFF],
  [{ ...ENDPOINT, OTEL_TRACES_EXPORTER: "none", OTEL_METRICS_EXPORTER: "none" }, OFF],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://collector.example/t" }, { ...OFF, traces: "http/protobuf" }],
  [{ OTEL_METRICS_EXPORTER: "otlp" }, { ...OFF, metrics: "http/protobuf" }],
  [{ OTEL_METRICS_EXPORTER: "prometheus" }, { ...OFF, prometheus: { host: "127.0.0.1", port: 9464 } }],
  [
    { ...ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc", OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: "http/json" },
    { traces: "grpc", metrics: "http/json" },
  ],
  [{ OTEL_TRACES_SAMPLER: "always_off" }, { sampling: { followsCaller: false, ratio: 0 } }],
  [
    { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.01" },
    { sampling: { followsCaller: true, ratio: 0.01 } },
  ],
])("%j", (env, expected) => {
  expect(telemetrySettings(env)).toMatchObject({ ...expected, warnings: [] });
});

test.each([
  ["OTEL_TRACES_EXPORTER", "zipkin"],
  ["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "udp"],
  ["OTEL_TRACES_SAMPLER", "xray"],
  ["OTEL_TRACES_SAMPLER_ARG", "1%"],
  ["OTEL_EXPORTER_PROMETHEUS_PORT", "70000"],
])("%s=%s is reported", (name, value) => {
  const env = { ...ENDPOINT, OTEL_TRACES_SAMPLER: "traceidratio", OTEL_METRICS_EXPORTER: "prometheus", [name]: value };
  expect(telemetrySettings(env).warnings).toEqual([expect.stringContaining(`${name} is ignored`)]);
});

test("processes that share an environment get their own names and ports", () => {
  expect(telemetryEnvironment({}, "risk", 2)).toEqual({ OTEL_SERVICE_NAME: "risk" });
  expect(telemetryEnvironment({ OTEL_METRICS_EXPORTER: "prometheus" }, "risk", 2)).toMatchObject({
    OTEL_EXPORTER_PROMETHEUS_PORT: "9466",
  });
});
