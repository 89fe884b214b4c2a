import { create } from "@bufbuild/protobuf";
import { context, trace } from "@opentelemetry/api";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { expect, onTestFinished, test, vi } from "vitest";
import { InterlockError } from "#core/errors";
import { DecisionService } from "#proto/decision";
import { Interlock } from "./client.ts";

const ACTION = { agent: { name: "bot" }, tool: { name: "search" } };
const unavailable = new InterlockError("unavailable", "down");

/** A client whose transport fails with each of these in turn, and then answers. */
function client(...failures) {
  const ids = [];
  const send = vi.fn(async (method, request, _attempt) => {
    ids.push(request.actionId);
    if (failures.length > 0) throw failures.shift();
    return create(method.output);
  });
  return { send, ids, interlock: new Interlock(undefined, { send, close: async () => {} }, {}) };
}

test("a retry has the id of its execution, and the next execution has another", async () => {
  const { interlock, ids } = client(unavailable, new InterlockError("overloaded", "full"));
  await interlock.decide(ACTION);
  await interlock.decide(ACTION);
  await interlock.decide({ ...ACTION, actionId: "mine" });
  expect(ids).toEqual([ids[0], ids[0], ids[0], expect.not.stringContaining(ids[0]), "mine"]);
});

test("no try of an action but the last may use up the deadline", async () => {
  const { interlock, send } = client(unavailable, unavailable, unavailable);
  await interlock.decide(ACTION, { timeoutMs: 600_000, retries: 3 });
  const allowed = send.mock.calls.map(([, , attempt]) => attempt.timeoutMs);
  expect(allowed.slice(0, 3)).toEqual([3000, 3000, 6000]);
  expect(allowed[3]).toBeGreaterThan(6000);
});

test("a message that is sent twice is two executions", async () => {
  const { interlock, ids } = client();
  const action = create(DecisionService.method.decide.input, ACTION);
  await interlock.call(DecisionService.method.decide, action);
  await interlock.call(DecisionService.method.decide, action);
  expect(new Set(ids).size).toBe(2);
});

test("a change is tried again only when it cannot have been made", async () => {
  await expect(client(unavailable).interlock.api.createKey({ role: "viewer" })).rejects.toBe(unavailable);
  const refused = new InterlockError("unavailable", "down", { cause: { code: "ECONNREFUSED" } });
  await expect(client(refused).interlock.api.createKey({ role: "viewer" })).resolves.toBeDefined();
  await expect(client(unavailable).interlock.api.listKeys()).resolves.toEqual({ data: [], hasMore: false });
});

test("retries end at an error that is not retryable, at the deadline, at their count and at close", async () => {
  const conflict = new InterlockError("conflict", "other content");
  await expect(client(unavailable, conflict).interlock.decide(ACTION)).rejects.toBe(conflict);
  const down = () => client(...Array(1000).fill(unavailable));
  await expect(down().interlock.decide(ACTION, { timeoutMs: 60 })).rejects.toBe(unavailable);
  const counted = down();
  await expect(counted.interlock.decide(ACTION, { retries: 2 })).rejects.toBe(unavailable);
  expect(counted.ids).toHaveLength(3);
  const closing = down();
  const waiting = closing.interlock.decide(ACTION, { timeoutMs: 600_000 });
  await closing.interlock.close();
  await expect(waiting).rejects.toBe(unavailable);
  await expect(closing.interlock.decide(ACTION)).rejects.toThrow("closed");
});

test("a signal ends the wait", async () => {
  const { interlock, send } = client();
  send.mockReturnValue(new Promise(() => {}));
  const controller = new AbortController();
  const waiting = interlock.decide(ACTION, { signal: controller.signal });
  controller.abort(new Error("cancelled"));
  await expect(waiting).rejects.toThrow("cancelled");
});

test("the active span is passed on, unless a traceparent is given", async () => {
  const provider = new NodeTracerProvider();
  provider.register();
  onTestFinished(() => context.disable());
  const { interlock, send } = client();
  const span = provider.getTracer("test").startSpan("work");
  const given = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  await context.with(trace.setSpan(context.active(), span), async () => {
    for (const traceparent of [undefined, given, "broken\r\n"]) await interlock.decide(ACTION, { traceparent });
  });
  const { traceId, spanId } = span.spanContext();
  expect(send.mock.calls.map((call) => call[2].traceparent)).toEqual([`00-${traceId}-${spanId}-01`, given, undefined]);
});
