import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";

const ACTION = { agent: { name: "bot" }, tool: { name: "search" } };
/** The machine that runs the tests may be slow to restart a process. */
const PATIENT = { timeoutMs: 50_000 };

let interlock;

beforeAll(async () => {
  interlock = await startInterlock();
});
afterAll(() => interlock?.stop());

async function open(options) {
  const client = await connect({ key: interlock.adminKey, ...PATIENT, ...options });
  onTestFinished(() => client.close());
  return client;
}

test("a stopping gateway answers every request that reached it", async () => {
  const client = await open({ url: interlock.url, retries: 0 });
  let answered = 0;
  const lanes = Array.from({ length: 16 }, async () => {
    for (;;) {
      const failure = await client.decide(ACTION).then(
        () => {
          answered++;
        },
        (error) => error,
      );
      if (failure !== undefined) return failure.cause?.code ?? failure.message;
    }
  });
  await until(() => answered > 100);
  await interlock.halt("gateway", 0, "SIGTERM");
  expect(new Set(await Promise.all(lanes))).toEqual(new Set(["ECONNREFUSED"]));
  await interlock.resume("gateway");
});

test("the SDK rides out restarts, and each execution is recorded once", async () => {
  const org = await interlock.newOrg();
  const clients = [
    await open({ url: org.url, key: org.key }),
    await open({ nats: org.natsUrl, org: org.org, key: org.key }),
  ];
  const decisions = [];
  const done = new AbortController();
  const lanes = clients.map(async (client) => {
    while (!done.signal.aborted) decisions.push(await client.decide(ACTION));
  });
  for (const name of ["decision", "gateway", "nats"]) {
    await interlock.kill(name);
    await interlock.ready();
  }
  done.abort();
  await Promise.all(lanes);
  // An action that was recorded twice would leave a gap.
  const sequences = decisions.map(({ sequence }) => sequence).sort((a, b) => a - b);
  expect(sequences).toEqual(sequences.map((_, at) => sequences[0] + at));
});

test("the gateway is not ready while no decision can be made, and says what is missing", async () => {
  await interlock.halt("firewall");
  await until(async () => (await interlock.admin.get("/readyz")).body.detail === "not ready: waiting for firewall");
  expect((await interlock.admin.get("/healthz")).status).toBe(200);
  expect((await interlock.admin.post("/v1/decisions", ACTION)).body).toMatchObject({ status: 503, retryable: true });
  await interlock.resume("firewall");
  await until(async () => (await interlock.admin.get("/readyz")).status === 200);
});
