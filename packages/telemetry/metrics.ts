import { setTimeout as sleep } from "node:timers/promises";
import type { Attributes, Histogram, Meter } from "@opentelemetry/api";

/**
 * Every metric. A name ends in its unit, so that it comes out the same whether Prometheus scrapes it or is sent it
 * over OTLP: only the second path would add the unit.
 */
export const METRICS = {
  "interlock.decisions": "Decisions made, by organisation and verdict. Retries answered from the record do not count.",
  "interlock.decision.failures": "Actions that got an error instead of a decision, by error code.",
  "interlock.unjudged.rules": "Times that a rule in force could not be judged and so applied, by organisation.",
  "interlock.decision.duration.seconds": "From an action's arrival at the decision service to its reply.",
  "interlock.stage.duration.seconds": "The time that one batch of actions spent in a stage.",
  "interlock.approvals.pending": "Approvals that wait for an answer.",
  "interlock.event.lag.seconds": "How far a consumer of the journal is behind it, in the worst organisation.",
  "interlock.checkpoint.age.seconds": "The age of the oldest record that no signed checkpoint covers yet.",
} as const;

export type MetricName = keyof typeof METRICS;

const BUCKETS_SECONDS = [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];
/** A gauge that takes longer is given up, so that a frozen database does not take the other metrics with it. */
const GAUGE_MS = 2000;

let meter: Meter | undefined;

export function useMeter(given: Meter | undefined): void {
  meter = given;
}

function optionsOf(name: MetricName): { description: string; unit: string } {
  return { description: METRICS[name], unit: name.endsWith(".seconds") ? "s" : "" };
}

/** Undefined when metrics are off. */
export function histogram(name: MetricName): Histogram | undefined {
  return meter?.createHistogram(name, { ...optionsOf(name), advice: { explicitBucketBoundaries: BUCKETS_SECONDS } });
}

/** A counter whose totals its owner keeps as plain numbers: the SDK would hash the labels on every addition. */
export function counter(name: MetricName, totals: () => Iterable<[number, Attributes]>): void {
  meter?.createObservableCounter(name, optionsOf(name)).addCallback((result) => {
    for (const [total, labels] of totals()) result.observe(total, labels);
  });
}

/** `read` runs only when metrics are collected. While it fails or hangs the gauge is NaN, or the SDK would repeat its last value. */
export function gauge(name: MetricName, read: () => number | Promise<number>, labels: Attributes = {}): void {
  let reading: Promise<number | undefined> | undefined;
  meter?.createObservableGauge(name, optionsOf(name)).addCallback(async (result) => {
    reading ??= (async () => read())()
      .catch(() => undefined)
      .finally(() => (reading = undefined));
    const value = await Promise.race([reading, sleep(GAUGE_MS, undefined, { ref: false })]);
    result.observe(value ?? NaN, labels);
  });
}
