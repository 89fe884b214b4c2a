// What the SDK and the gateway add to a decision, on an organisation with no rules. Needs Linux, for /proc.
// Usage: node dist/test/bench/gateway.js [SECONDS]   (of warm-up, and then of timing, for each transport)
import { readFileSync } from "node:fs";
import { type ActionInput, connect, type Interlock } from "#sdk/index";
import { startInterlock } from "#test/support/interlock";

const SECONDS = Number(process.argv[2] ?? 10);
const IN_FLIGHT = 256;
/** /proc counts CPU time in hundredths of a second. */
const TICK_MICROSECONDS = 10_000;

function action(count: number): ActionInput {
  const params = {
    order: `B-${count}`,
    amount: count % 1000,
    note: "The lamp arrived with a cracked base. ".repeat(9),
  };
  return { agent: { name: `agent-${count % 200}` }, tool: { name: "payments.refund" }, params };
}

async function load(client: Interlock): Promise<number> {
  const end = Date.now() + SECONDS * 1000;
  let count = 0;
  const lane = async (): Promise<void> => {
    while (Date.now() < end) {
      const { verdict } = await client.decide(action(count++));
      if (verdict !== "allow") throw new Error(`expected allow, got ${verdict}`);
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
  return count;
}

function cpuMicroseconds(pid: number): number {
  const [user, system] = (readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1] ?? "").split(" ").slice(11);
  return (Number(user) + Number(system)) * TICK_MICROSECONDS;
}

const interlock = await startInterlock();
try {
  const { url, natsUrl: nats, org, key } = interlock.admin;
  const pids = [process.pid, interlock.status("gateway").pid ?? 0];
  const ways = [
    { name: "NATS", settings: { nats, org, key }, target: "a few µs in the client" },
    { name: "HTTP", settings: { url, key }, target: "twice OPA's rate with its decision log" },
  ];
  for (const { name, settings, target } of ways) {
    const client = await connect(settings);
    await load(client);
    const before = pids.map(cpuMicroseconds);
    const count = await load(client);
    const [own, gateway] = pids.map((pid, at) => ((cpuMicroseconds(pid) - (before[at] ?? 0)) / count).toFixed(1));
    const rate = Math.round(count / SECONDS);
    console.log(`${name}: ${rate} a second; CPU for each: client ${own} µs, gateway ${gateway} µs (target: ${target})`);
    await client.close();
  }
} finally {
  await interlock.stop();
}
