// The risk service's arithmetic, and the registry's lists with 100,000 agents that have each been blocked once.
// Usage: node dist/test/bench/agents.js [AGENTS]
import type { JournalRecord } from "#journal/record";
import { conductPoints } from "#risk/conduct";
import { Scoreboard } from "#risk/scoreboard";
import { connect } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";

const agents = Number(process.argv[2] ?? 100_000);
const IN_FLIGHT = 256;
const nameOf = (index: number): string => `agent-${String(index).padStart(7, "0")}`;

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const interlock = await startInterlock();
try {
  const { admin } = interlock;
  await admin.put("/v1/agent-defaults", { permissions: { deny: [{ tool: "shell" }] } });
  const client = await connect({ nats: admin.natsUrl, org: admin.org, key: admin.key });
  let next = 0;
  const caller = async (): Promise<void> => {
    while (next < agents) await client.decide({ agent: { name: nameOf(next++) }, tool: { name: "shell" } });
  };
  const filling = await timed(() => Promise.all(Array.from({ length: IN_FLIGHT }, caller)));
  await client.close();
  console.log(`first sight of ${agents} agents, each blocked: ${Math.round((agents / filling) * 1000)} a second`);

  // Every other one is registered, straight into the table: the lists read nothing else of a registration.
  await admin.put("/v1/teams/ops", { name: "Operations" });
  await interlock.sql(
    `insert into registry.agents select $1, 'agent-' || lpad(n::text, 7, '0'), case when n % 1000 = 0 then 'ops' end, '{}'
     from generate_series(0, $2::int - 1, 2) n`,
    [admin.org, agents],
  );
  await admin.post(`/v1/agents/${nameOf(agents - 1)}/quarantine`);

  const middle = nameOf(agents >> 1);
  const filters = ["", "limit=1000", `after=${middle}`, "status=quarantined", "status=active", "team=ops"];
  for (const path of [...[...filters, `prefix=${middle.slice(0, -1)}`].map((query) => `?${query}`), `/${middle}`]) {
    const times: number[] = [];
    for (let turn = 0; turn < 5; turn++) {
      times.push(
        await timed(async () => {
          const { status, text } = await admin.get(`/v1/agents${path}`);
          if (status !== 200 || !text.includes('"risk_score"')) throw new Error(`${path}: ${status}, or no risk`);
        }),
      );
    }
    console.log(`GET /v1/agents${path}: ${times.sort((a, b) => a - b)[2]?.toFixed(1)} ms`);
  }

  await interlock.halt("risk", 0, "SIGTERM");
  console.log(`restart of the risk service: ${Math.round(await timed(() => interlock.resume("risk")))} ms`);

  const rows = await interlock.sql<{ record: string }>("select record from journal.records where type = 'decision'");
  const board = new Scoreboard();
  const folding = await timed(() => {
    for (const { record } of rows) board.fold([{ record: JSON.parse(record) as JournalRecord }], 0);
  });
  const scoring = await timed(() => [...board.agents.values()].map((conduct) => conductPoints(conduct, Date.now())));
  console.log(`parsing and folding a block: ${((folding / rows.length) * 1000).toFixed(2)} µs`);
  console.log(`scoring an agent: ${((scoring / board.agents.size) * 1000).toFixed(2)} µs`);
} finally {
  await interlock.stop();
}
