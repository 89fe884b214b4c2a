// Whether pending approvals slow deciding or listing, and how soon a waiting caller learns the answer.
// Usage: node dist/test/bench/approvals.js [PENDING] [SECONDS]   (100,000; and 5 for each timing of decisions)
import { setTimeout as sleep } from "node:timers/promises";
import { type ActionInput, connect, type Interlock } from "#sdk/index";
import { addGroup, addHoldingRule } from "#test/support/approvals";
import type { Client } from "#test/support/client";
import { startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";

const PENDING = Number(process.argv[2] ?? 100_000);
const SECONDS = Number(process.argv[3] ?? 5);
const FEW = 100;
const IN_FLIGHT = 256;
const SAMPLES = 40;
const TURNS = 10;

function action(tool: string, count: number): ActionInput {
  return {
    agent: { name: `agent-${count % 200}` },
    tool: { name: tool },
    params: { order: `B-${count}`, amount: 600 },
  };
}

/** Decides while `more` says so, and gives the rate. */
async function load(client: Interlock, tool: string, more: (count: number) => boolean): Promise<number> {
  const began = performance.now();
  let count = 0;
  const lane = async (): Promise<void> => {
    while (more(count)) await client.decide(action(tool, count++));
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
  return Math.round((count * 1000) / (performance.now() - began));
}

/** The median and the worst of several tries, each of which gives its own time. */
async function spread(sample: () => Promise<number>): Promise<string> {
  const times: number[] = [];
  while (times.length < SAMPLES) times.push(await sample());
  times.sort((a, b) => a - b);
  return `${times[SAMPLES / 2]?.toFixed(1)} ms (worst ${times.at(-1)?.toFixed(0)})`;
}

const interlock = await startInterlock({ replicas: { approvals: 2 } });
const clients: Interlock[] = [];
async function sdk({ natsUrl: nats, org, key }: Client): Promise<Interlock> {
  const client = await connect({ nats, org, key });
  clients.push(client);
  return client;
}

try {
  const { admin } = interlock;
  const groupFor = async (tool: string, member: string): Promise<string> => {
    const id = await addGroup(admin, { members: [member], expires_in: 7200 });
    await addHoldingRule(admin, { condition: `tool.name == "${tool}"`, approval_group_id: id });
    return id;
  };
  await groupFor("busy", "bo@example.org");
  const quiet = await groupFor("quiet", "ana@example.org");
  const platform = await sdk(admin);
  const ana = await sdk(await admin.newKey({ role: "approver", email: "ana@example.org" }));
  const bot = await sdk(await admin.newKey({ role: "approver", groups: [quiet] }));
  const overHttp = await connect({ url: admin.url, key: admin.key });
  clients.push(overHttp);

  const announced = (): Promise<boolean> =>
    until(async () => {
      const behind = await interlock.sql(
        `select from journal.records where topics & 2 <> 0
         and org = $1 and sequence > (select sequence from approvals.announced where org = $1) limit 1`,
        [admin.org],
      );
      return behind.length === 0;
    }, 300_000);

  const listing = (client: Interlock, request: Parameters<typeof ana.api.listApprovals>[0]): Promise<string> =>
    spread(async () => {
      const began = performance.now();
      await client.api.listApprovals(request);
      return performance.now() - began;
    });

  const deciding = async (): Promise<string> => {
    // Otherwise this times the autovacuum that follows any burst of writes, and not what is pending.
    await interlock.sql("vacuum analyze");
    const end = Date.now() + SECONDS * 1000;
    return `${await load(platform, "free", () => Date.now() < end)} a second`;
  };

  const measure = async (): Promise<Record<string, string>> => ({
    deciding: await deciding(),
    "list, everything pending": await listing(platform, { state: "pending" }),
    "list, newest in any state": await listing(platform, { order: "newest" }),
    "list, a person of a quiet group": await listing(ana, { state: "pending" }),
    "list, a bot of a quiet group": await listing(bot, { state: "pending" }),
    "list, expired (there are none)": await listing(platform, { state: "expired" }),
  });

  /** From just before the answer is sent until `wait` returns. */
  const learning = (wait: (id: string) => Promise<unknown>): Promise<string> =>
    spread(async () => {
      const id = (await platform.decide(action("quiet", 0))).approval?.id ?? "";
      const learnt = wait(id).then(() => performance.now());
      await sleep(20);
      const began = performance.now();
      await ana.api.answerApproval({ id, answer: "approve" });
      return (await learnt) - began;
    });
  const hearResolved = async (id: string): Promise<unknown> =>
    platform.nats?.connection
      .subscribe(`interlock.v1.${admin.org}.approvals.resolved.${id}`, { max: 1 })
      [Symbol.asyncIterator]()
      .next();

  for (const tool of ["busy", "quiet"]) await load(platform, tool, (count) => count < FEW);
  await measure();
  const before = await measure();
  const holdRate = await load(platform, "busy", (count) => count < PENDING);
  const filledAt = performance.now();
  await announced();
  console.log(`held ${holdRate} a second; the last was announced ${Math.round(performance.now() - filledAt)} ms later`);
  await load(platform, "quiet", (count) => count < FEW);
  const after = await measure();

  console.log(`with ${2 * FEW} pending, then with ${PENDING} more (target: no slower)`);
  for (const [name, figure] of Object.entries(before))
    console.log(`  ${name.padEnd(34)}${figure.padEnd(22)}${after[name]}`);
  // Taking turns cancels the drift of a busy machine, which a before and after does not.
  const control = await sdk(await interlock.newOrg());
  const rates = [0, 0];
  for (let turn = 0; turn < 2 * TURNS; turn++) {
    const end = Date.now() + (SECONDS * 1000) / TURNS;
    const rate = await load(turn % 2 === 0 ? control : platform, "free", () => Date.now() < end);
    rates[turn % 2] = (rates[turn % 2] ?? 0) + Math.round(rate / TURNS);
  }
  console.log(`  deciding in turns: an empty organisation ${rates[0]} a second, this one ${rates[1]}`);

  console.log("a waiting caller learns the answer in (target: 100 ms)");
  console.log(`  a wait over NATS       ${await learning((id) => platform.api.getApproval({ id, wait: 10 }))}`);
  console.log(`  a wait over HTTP       ${await learning((id) => overHttp.api.getApproval({ id, wait: 10 }))}`);
  console.log(`  approvals.resolved.ID  ${await learning(hearResolved)}`);
} finally {
  await Promise.all(clients.map((client) => client.close()));
  await interlock.stop();
}
