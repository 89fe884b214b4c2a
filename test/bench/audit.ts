// node dist/test/bench/audit.js [RECORDS]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SEGMENT } from "#audit/postings";
import type { ServiceName } from "#bus/subjects";
import { Database } from "#db/database";
import { indexedThrough } from "#services/journal/find";
import { indexSegment } from "#services/journal/segments";
import { startInterlock } from "#test/support/interlock";
import { fillJournal } from "./journal-fill.ts";
import { cpuPerRequest, describeUsage } from "./race/usage.ts";

const RECORDS = Number(process.argv[2] ?? 1_000_000);
const interlock = await startInterlock();
const { admin } = interlock;
const database = new Database(interlock.databaseUrl, "bench", 1);

async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Of this process and of its connection's PostgreSQL backend, in microseconds. Linux only. */
async function cpuOf(work: () => Promise<unknown>): Promise<number> {
  const [backend] = await database.query<{ pid: number }>("select pg_backend_pid() as pid");
  const used = (): number => {
    const { user, system } = process.cpuUsage();
    return user + system + Number.parseInt(readFileSync(`/proc/${backend?.pid}/schedstat`, "utf8")) / 1000;
  };
  const before = used();
  await work();
  return used() - before;
}

const REPORT_USAGE =
  "--import=data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";

/** Runs a command over the whole journal, and prints its speed, its CPU and the peak memory of what does the work. */
async function command(name: string, service: ServiceName | undefined, args: string[]): Promise<void> {
  const began = performance.now();
  let own = process.resourceUsage();
  const usage = await cpuPerRequest(interlock, async () => {
    const { status, stdout, stderr } = await admin.cli(args, { env: { NODE_OPTIONS: REPORT_USAGE } });
    if (status !== 0) throw new Error(stdout + stderr);
    own = JSON.parse(stderr) as NodeJS.ResourceUsage;
    return { count: RECORDS };
  });
  const rate = (RECORDS / (performance.now() - began)) * 1000;
  usage["command"] = (own.userCPUTime + own.systemCPUTime) / RECORDS;
  const busy = Object.fromEntries(Object.entries(usage).filter(([, micros]) => micros >= 0.1));
  const status = service && readFileSync(`/proc/${interlock.status(service).pid}/status`, "utf8");
  const peaks = [["command", own.maxRSS], ...(status ? [[service, /VmHWM:\s*(\d+)/.exec(status)?.[1]]] : [])];
  console.log(`${name}: ${rate.toFixed(0)} records a second${name === "export" ? "" : " (target 100000)"}`);
  console.log(
    `  MB at most: ${peaks.map(([who, kb]) => `${who} ${(Number(kb) / 1024).toFixed(0)}`).join(", ")} (target 300)`,
  );
  console.log(`  µs of CPU a record: ${describeUsage(busy, 1)}`);
}

try {
  // They would otherwise spend the run catching up with the records.
  await Promise.all((["journal", "risk", "approvals"] as const).map((name) => interlock.halt(name)));
  console.log(
    `${RECORDS} records written in ${(await timed(() => fillJournal(database, admin.org, RECORDS))).toFixed(0)} ms`,
  );
  // As on a journal that has been running: nothing is waiting to be published while it is read.
  await database.query(
    "insert into journal.published select org, sequence from journal.heads on conflict (org) do update set sequence = excluded.sequence",
  );
  const indexing = await cpuOf(async () => {
    for (let number = 0; (number + 1) * SEGMENT <= RECORDS; number++) await indexSegment(database, admin.org, number);
  });
  const perIndexed = indexing / (await indexedThrough(database, admin.org));
  console.log(`indexing and counting: ${perIndexed.toFixed(2)} µs of CPU a record (target 1.5)`);
  await interlock.resume("journal");
  await admin.get("/v1/journal/checkpoint");

  const ago = (minutes: number): string => new Date(Date.now() - minutes * 60_000).toISOString();
  const filters = ["", "type=rule.saved", "actor=platform", "agent=agent-7", "tool=tool-9", "verdict=block"]
    .concat(["rule_id=rule-15", "session_id=session-77", "action_id=fill-77", `since=${ago(30)}`, `until=${ago(30)}`])
    .concat(["agent=agent-7&tool=tool-9", "verdict=allow&rule_id=rule-15", `agent=agent-7&since=${ago(9)}`]);
  const reads: [string, number][] = [
    ...filters.flatMap((filter) => ["asc", "desc"].map((order): [string, number] => [`?order=${order}&${filter}`, 50])),
    ["/report", 1000],
    [`/report?since=${ago(45)}&until=${ago(5)}`, 1000],
    ["/timeline", 1000],
  ];
  for (const [path, target] of reads) {
    const times: number[] = [];
    const read = async (): Promise<void> => {
      const { status, text } = await admin.get(`/v1/journal${path}`);
      if (status !== 200) throw new Error(text);
    };
    while (times.length < 3) times.push(await timed(read));
    console.log(`${times.sort((a, b) => a - b)[1]?.toFixed(1)} ms (target ${target}) ${path}`);
  }

  const [file, key] = [join(interlock.dataFolder, "export.jsonl"), join(interlock.dataFolder, "key.pem")];
  writeFileSync(key, (await admin.cli(["audit", "key"])).stdout);
  const replay = ["rules", "replay", "--verdict", "block", "--condition"];
  await command("verify", "journal", ["audit", "verify"]);
  await command("replay", "policy", [...replay, 'params.amount > 900 && params.note.contains("ipsum")']);
  await command("export", "journal", ["audit", "export", "--output", file]);
  await command("verify offline", undefined, ["audit", "verify", "--file", file, "--key", key]);
} finally {
  await database.close();
  await interlock.stop();
}
