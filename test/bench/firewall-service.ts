// What large scans cost through HTTP, and how long they hold up another caller's small ones.
import { startInterlock } from "#test/support/interlock";

const SMALL = { params: { order: "B-7", reason: "The lamp arrived with a cracked base." } };
const LARGE = { text: "The parcel left our warehouse on Tuesday and should arrive within 3 days. ".repeat(56_000) };

const interlock = await startInterlock();

async function timed(body: object): Promise<number> {
  const started = performance.now();
  const { status } = await interlock.admin.post("/v1/scans", body);
  if (status !== 200) throw new Error(`the scan answered ${status}`);
  return performance.now() - started;
}

function summary(times: number[]): string {
  const at = (share: number): string =>
    (times.toSorted((a, b) => a - b)[Math.floor(times.length * share)] ?? 0).toFixed(1);
  return `p50 ${at(0.5)} ms, p99 ${at(0.99)} ms`;
}

try {
  const alone: number[] = [];
  for (let count = 0; count < 500; count++) alone.push(await timed(SMALL));
  const large: number[] = [];
  const beside: number[] = [];
  const sendLarge = async (): Promise<void> => {
    while (large.length < 12) large.push(await timed(LARGE));
  };
  const sendSmall = async (): Promise<void> => {
    while (large.length < 12) beside.push(await timed(SMALL));
  };
  await Promise.all([sendLarge(), sendSmall()]);
  console.log(`small scans alone:           ${summary(alone)}`);
  console.log(`small scans beside 4 MiB:    ${summary(beside)}`);
  console.log(`4 MiB, there and back:       ${summary(large)} (target 150 for the scan itself)`);
} finally {
  await interlock.stop();
}
