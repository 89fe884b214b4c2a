import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { connect } from "#sdk/index";
import type { Client, Interlock } from "#test/support/client";
import type { Effect } from "./faults.ts";
import type { Order, Tally } from "./neighbour-worker.ts";
import { chainVerifies } from "./promises.ts";

/** With `ITEMS`, each costs most of a rule's limit, and together most of a decision's. */
const COSTLY_RULES = 10;
const ITEMS = Array.from({ length: 280 }, (_, index) => index);

/** Another organisation sends ten times as much as Interlock can decide. */
export async function flood(interlock: Interlock): Promise<Effect> {
  return disturb(interlock, await interlock.newOrg(), { params: { table: "orders" }, inFlight: 256, times: 10 });
}

/** Another organisation keeps the decision service busy with rules that are as costly as the limits allow. */
export async function costlyRules(interlock: Interlock): Promise<Effect> {
  const admin = await interlock.newOrg();
  for (let index = 0; index < COSTLY_RULES; index++) {
    await block(admin, `params.items.exists(a, params.items.exists(b, a + b == -${index + 1}))`);
  }
  return disturb(interlock, admin, { params: { items: ITEMS }, inFlight: 32 });
}

async function block({ url, key }: Client, condition: string): Promise<void> {
  const client = await connect({ url, key });
  await client.api.createRule({ name: condition, condition, verdict: "block" }).finally(() => client.close());
}

/** The neighbour has a thread of its own, so that it does not hold up the load that measures its effect. */
async function disturb(
  interlock: Interlock,
  admin: Client,
  order: Pick<Order, "params" | "inFlight" | "times">,
): Promise<Effect> {
  const { org, key, natsUrl } = admin;
  await block(admin, 'tool.name == "drop"');
  const workerData: Order = { ...order, org, key, nats: natsUrl };
  const worker = new Worker(new URL("neighbour-worker.js", import.meta.url), { workerData });
  const [{ note, sequences, allowed }] = (await once(worker, "message")) as [Tally];

  const [journal] = await interlock.sql<{ found: number }>(
    "select count(*) as found from journal.records where org = $1 and verdict = 'block' and sequence = any ($2)",
    [org, sequences],
  );
  const broken = await chainVerifies(admin);
  if (allowed > 0) broken.push(`${allowed} of the neighbour's forbidden actions were not blocked`);
  if (journal?.found !== sequences.length) {
    broken.push(`the neighbour got ${sequences.length} decisions, and the journal has ${journal?.found} of them`);
  }
  return { note, broken };
}
