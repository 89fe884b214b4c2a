import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { makeKey } from "#core/keys";
import { addHoldingRule, answer, pendingIds } from "#test/support/approvals";
import { sharedInterlock } from "#test/support/interlock";
import { ssn } from "#test/support/sensitive";
import { connect, type GuardOptions, type Hold, InterlockError, RefusedError } from "./index.ts";

describe.each(["http", "nats"])("over %s", (transport) => {
  async function setUp(...rules: object[]) {
    const admin = await (await sharedInterlock()).newOrg();
    for (const rule of rules) await addHoldingRule(admin, rule);
    const { key, url, natsUrl, org } = await admin.newKey({ role: "platform" });
    const interlock = await connect(transport === "http" ? { url, key } : { nats: natsUrl, org, key });
    onTestFinished(() => interlock.close());
    const run = vi.fn((params: object, ...rest: unknown[]): unknown => ({ ranWith: params, rest }));
    const guard = (options: Partial<GuardOptions<object, unknown[]>> = {}) =>
      interlock.guard({ agent: "support-bot", tool: "refund", ...options }, run);
    return { admin, interlock, run, guard };
  }

  test("an allowed call runs with the parameters that were decided, and its other arguments", async () => {
    const params = { amount: 5 };
    const running = (await setUp()).guard()(params, "extra");
    params.amount = 5000;
    expect(await running).toEqual({ ranWith: { amount: 5 }, rest: ["extra"] });
  });

  test("what JSON would hide from the rules is neither run with nor returned", async () => {
    const { guard, run } = await setUp();
    await expect(guard()({ to: new Set(["ana@example.org"]) })).rejects.toMatchObject({ code: "invalid" });
    expect(run).not.toHaveBeenCalled();
    for (const result of [new Response("page"), { parts: new Blob(["page"]).stream() }]) {
      run.mockReturnValueOnce(result);
      await expect(guard()({ at: new Date() })).rejects.toMatchObject({ refusal: "unchecked", ran: true });
    }
  });

  test("a tool's error is checked as its result", async () => {
    const masking = { verdict: "redact", condition: "size(firewall.ssns) > 0", action_types: ["tool_result"] };
    const { guard, run } = await setUp(masking);
    const plain = new RangeError("no such order");
    run.mockRejectedValueOnce(plain).mockRejectedValueOnce(new Error(`duplicate key ${ssn()}`));
    await expect(guard()({})).rejects.toBe(plain);
    await expect(guard()({})).rejects.toThrow("duplicate key [REDACTED:pii.ssn]");
  });

  test.each(["block", "quarantine"])("%s throws with the reason, and nothing runs", async (verdict) => {
    const { guard, run } = await setUp({ verdict, reason: "No refunds today" });
    const error = await guard()({}).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(RefusedError);
    expect(error).toMatchObject({
      verdict,
      refusal: verdict,
      reason: "No refunds today",
      ran: false,
      retryable: false,
    });
    expect(run).not.toHaveBeenCalled();
  });

  test("a held call runs masked once approved, and waits again when a new rule holds it", async () => {
    const { admin, guard, run } = await setUp({}, { verdict: "redact" });
    const onHold = vi.fn(async ({ id }: Hold) => {
      if (onHold.mock.calls.length === 1) await addHoldingRule(admin, { verdict: "escalate" });
      void answer(admin, id);
    });
    await guard({ onHold })({ ssn: ssn(1), amount: 600 });
    expect(onHold).toHaveBeenCalledTimes(2);
    expect(run.mock.calls).toEqual([[{ ssn: "[REDACTED:pii.ssn]", amount: 600 }]]);
  });

  test("a denial throws with the approver's comment", async () => {
    const { admin, guard, run } = await setUp({});
    const onHold = ({ id }: Hold) => void answer(admin, id, { answer: "deny", comment: "Already refunded" });
    const reason = "Refunds need approval (the approval was denied: Already refunded)";
    await expect(guard({ onHold })({})).rejects.toMatchObject({ refusal: "denied", reason });
    expect(run).not.toHaveBeenCalled();
  });

  test.each(["while it is decided", "while it waits"])("an abort %s withdraws the approval", async (when) => {
    const { admin, guard, run } = await setUp({});
    const controller = new AbortController();
    const abort = () => controller.abort(new Error("cancelled"));
    const running = guard({ signal: controller.signal, onHold: () => void setImmediate(abort) })({});
    if (when === "while it is decided") abort();
    await expect(running).rejects.toThrow("cancelled");
    expect((await admin.get("/v1/approvals")).body.data).toMatchObject([{ state: "withdrawn" }]);
    expect(run).not.toHaveBeenCalled();
  });

  test("closing the client ends a wait", async () => {
    const { admin, interlock, guard } = await setUp({});
    const running = guard({ onHold: () => void setImmediate(() => void interlock.close()) })({});
    await expect(running).rejects.toMatchObject({ code: "unavailable" });
    expect(await pendingIds(admin)).toHaveLength(1);
  });

  test("a result is masked or withheld by the rules for results, unless that is turned off", async () => {
    const forResults = { action_types: ["tool_result"] };
    const { guard, run } = await setUp(
      { ...forResults, verdict: "redact" },
      { ...forResults, verdict: "block", condition: 'params.input.file == "private"' },
    );
    run.mockReturnValue(`SSN ${ssn(2)}`);
    expect(await guard({ sessionId: () => "s-1" })({ file: "public" })).toBe("SSN [REDACTED:pii.ssn]");
    await expect(guard()({ file: "private" })).rejects.toMatchObject({ refusal: "block", ran: true });
    expect(await guard({ checkResult: false })({ file: "private" })).toBe(`SSN ${ssn(2)}`);
  });

  test("a result that cannot be checked is withheld, and the error does not invite a second run", async () => {
    const { interlock, guard, run } = await setUp();
    run.mockImplementation(() => interlock.close().then(() => "done"));
    await expect(guard()({})).rejects.toMatchObject({ refusal: "unchecked", ran: true, retryable: false });
  });
});

test("when Interlock cannot be reached, the function does not run", async () => {
  const interlock = await connect({ url: await closedUrl(), key: makeKey(), retries: 1 });
  const run = vi.fn();
  const running = interlock.guard({ agent: "support-bot", tool: "refund" }, run)({});
  await expect(running).rejects.toThrow(InterlockError);
  await expect(running).rejects.toMatchObject({ code: "unavailable" });
  expect(run).not.toHaveBeenCalled();
});

/** The address of a server of this test's own, which has since stopped. */
async function closedUrl() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `http://127.0.0.1:${port}`;
}
