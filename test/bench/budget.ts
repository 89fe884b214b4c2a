// One agent charging a budget on two replicas each of decision and journal: every decision contends for one row.
// Usage: node dist/test/bench/budget.js [SECONDS]   (of warming up, and again of measuring)
import { connect } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";

const TARGET_PER_SECOND = 2000;
const IN_FLIGHT = 64;
const ESTIMATE_USD = 0.002;
const REAL_USD = 0.001;
const seconds = Number(process.argv[2] ?? 10);

/** Keeps `IN_FLIGHT` calls going, and returns how long each took, sorted. */
async function load(forSeconds: number, call: () => Promise<void>): Promise<number[]> {
  const end = performance.now() + forSeconds * 1000;
  const times: number[] = [];
  const caller = async (): Promise<void> => {
    for (let start = performance.now(); start < end; start = performance.now()) {
      await call();
      times.push(performance.now() - start);
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, caller));
  return times.sort((a, b) => a - b);
}

function figures(times: number[], forSeconds: number): string {
  const at = (share: number): string => `${times[Math.floor(times.length * share)]?.toFixed(1)} ms`;
  return `${Math.round(times.length / forSeconds)} a second, p50 ${at(0.5)}, p99 ${at(0.99)}`;
}

const interlock = await startInterlock({ replicas: { decision: 2, journal: 2 } });
try {
  const { admin } = interlock;
  await admin.put("/v1/agents/spender", { budget: { monthly_usd: 1_000_000 } });
  const client = await connect({ nats: admin.natsUrl, org: admin.org, key: admin.key, retries: 0 });
  let owedUsd = 0;

  const decide = async (): Promise<string> => {
    const { verdict, actionId } = await client.decide({
      agent: { name: "spender" },
      tool: { name: "model.complete" },
      params: { prompt: "Summarise the order's history for the customer." },
      cost: { estimatedUsd: ESTIMATE_USD },
    });
    if (verdict !== "allow") throw new Error(`a decision was ${verdict}`);
    owedUsd += ESTIMATE_USD;
    return actionId;
  };
  const charge = async (): Promise<void> => {
    await decide();
  };
  const chargeAndReport = async (): Promise<void> => {
    await client.api.reportCost({ agent: "spender", actionId: await decide(), usd: REAL_USD });
    owedUsd += REAL_USD - ESTIMATE_USD;
  };

  await load(seconds, charge);
  console.log(`${IN_FLIGHT} in flight over NATS`);
  console.log(`decisions: ${figures(await load(seconds, charge), seconds)} (target: ${TARGET_PER_SECOND} a second)`);
  console.log(`decisions, each with its cost report: ${figures(await load(seconds, chargeAndReport), seconds)}`);
  await client.close();

  const { spent_month_usd: spent } = (await admin.get("/v1/agents/spender")).body as { spent_month_usd: number };
  console.log(`spent: $${spent.toFixed(3)} (owed: $${owedUsd.toFixed(3)})`);
  if (spent.toFixed(3) !== owedUsd.toFixed(3)) process.exitCode = 1;
} finally {
  await interlock.stop();
}
