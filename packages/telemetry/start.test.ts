import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { choosePort } from "#deploy/local/ports";
import { Receiver } from "#test/support/otlp";
import { gauge, useMeter } from "./metrics.ts";
import { startTelemetry } from "./start.ts";
import { startSpans, traceFieldsOf, useTracer } from "./tracing.ts";

const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const parent = (flags: string, traceId = TRACE) => `00-${traceId}-00f067aa0ba902b7-${flags}`;
const enter = (...parents: string[]) => startSpans("work", {}, parents, true);

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) vi.stubEnv(name, undefined);
});

afterEach(() => {
  vi.unstubAllEnvs();
  useTracer(undefined);
  useMeter(undefined);
});

async function start(env: Record<string, string>) {
  const receiver = await Receiver.start({ grpc: env.OTEL_EXPORTER_OTLP_PROTOCOL === "grpc" });
  for (const [name, value] of Object.entries({ OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, ...env })) {
    vi.stubEnv(name, value);
  }
  const stop = await startTelemetry("decision", log);
  onTestFinished(() => stop().then(() => receiver.close()));
  return { receiver, stop };
}

test("unconfigured, it loads no SDK and only passes a caller's trace on", async () => {
  await startTelemetry("decision", log);
  const loaded = Object.keys(createRequire(import.meta.url).cache);
  expect(loaded.filter((path) => /@opentelemetry.(sdk|exporter)/.test(path))).toEqual([]);
  expect(enter()).toMatchObject({ recording: false, traces: [] });
  expect(traceFieldsOf(enter(parent("01")).traces)).toEqual({ trace_id: TRACE, span_id: undefined });
});

test.each([
  ["http/protobuf", "application/x-protobuf"],
  ["http/json", "application/json"],
  ["grpc", "application/grpc"],
])("%s carries both signals, with the headers and the resource", async (protocol, type) => {
  const { receiver, stop } = await start({
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    OTEL_EXPORTER_OTLP_HEADERS: "x-tenant=blue%20team",
    OTEL_SERVICE_NAME: "own-name",
  });
  enter().end();
  gauge("interlock.approvals.pending", () => 3);
  void stop();
  await expect.poll(() => receiver.exports.length, { timeout: 10_000 }).toBe(2);
  expect(receiver.exports.map(({ signal }) => signal).sort()).toEqual(["metrics", "traces"]);
  for (const { headers, body } of receiver.exports) {
    expect(headers).toMatchObject({ "content-type": type, "x-tenant": "blue team" });
    expect(body.toString()).toContain("own-name");
  }
});

test.each([
  ["parentbased_always_on", [true, true, true, false]],
  ["parentbased_always_off", [false, true, true, false]],
  ["always_on", [true, true, true, true]],
  ["always_off", [false, false, false, false]],
])("%s, with no caller's trace and with the flags 01, 03 and 00", async (sampler, expected) => {
  await start({ OTEL_TRACES_SAMPLER: sampler });
  const entered = [enter(), enter(parent("01")), enter(parent("03")), enter(parent("00"))];
  expect(entered.map(({ recording }) => recording)).toEqual(expected);
  expect(entered.map(({ traces }) => startSpans("later", {}, traces).recording)).toEqual(expected);
});

test("a ratio keeps about that share, of new traces and of callers' alike", async () => {
  await start({ OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.1" });
  for (const make of [() => enter(), () => enter(parent("01", randomBytes(16).toString("hex")))]) {
    // Sixteen standard deviations either way.
    expect(Array.from({ length: 10_000 }, make).filter(({ recording }) => recording).length / 10_000).toBeCloseTo(
      0.1,
      1,
    );
  }
});

test("a broken traceparent starts a new trace, and a caller gets one span however many it sends", async () => {
  await start({});
  for (const broken of ["", "x", parent("01", "0".repeat(32)), `${parent("01")}-more`, `ff${parent("01").slice(2)}`]) {
    expect(traceFieldsOf(enter(broken).traces).trace_id).toMatch(new RegExp(`^(?!${TRACE}|0+$).{32}$`));
  }
  expect(enter(`01${parent("01").slice(2)}-more`, parent("01")).traces).toEqual([expect.stringContaining(TRACE)]);
});

test("a gauge that cannot be read is not a number, and a port that is taken stops nothing", async () => {
  const port = String(await choosePort(0));
  const env = { OTEL_METRICS_EXPORTER: "prometheus", OTEL_EXPORTER_PROMETHEUS_PORT: port };
  await start(env);
  gauge("interlock.approvals.pending", vi.fn().mockResolvedValueOnce(3).mockRejectedValue(new Error("down")));
  const scrape = async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  expect(await scrape()).toContain("interlock_approvals_pending 3");
  expect(await scrape()).toMatch(/interlock_approvals_pending NaN/i);

  await start(env);
  expect(log.error).toHaveBeenCalledWith(expect.anything(), "running without Prometheus metrics");
  expect(enter().recording).toBe(true);
});
