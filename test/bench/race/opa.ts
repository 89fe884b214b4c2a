import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERDICTS } from "#core/vocabulary";
import { choosePort, LOOPBACK } from "#deploy/local/ports";
import { poster } from "./load.ts";
import { type Peer, peerBinary, peerFolder, runPeer } from "./peer.ts";
import type { BenchAction, BenchRule } from "./workload.ts";

export interface Opa extends Peer {
  /** What OPA itself measures of one evaluation, without HTTP, JSON or its log. */
  evaluationMicroseconds(action: BenchAction): Promise<number>;
}

/** Written so that OPA's rule index applies. */
function rego(rules: readonly BenchRule[]): string {
  const bodies = rules.map(({ tool, verdict, rego: test }) => {
    const tests = tool === undefined ? test : `input.tool.name == "${tool}"; ${test}`;
    return `ranks contains ${VERDICTS.indexOf(verdict)} if { ${tests} }`;
  });
  return ["package bench", `verdict := ${JSON.stringify(VERDICTS)}[max(ranks | {0})]`, ...bodies].join("\n");
}

/** With its decision log going to a file, and with no access log, telemetry or version check. */
export async function startOpa(rules: readonly BenchRule[]): Promise<Opa> {
  const binary = peerBinary("OPA", "bin/opa", (cache) => [
    "micromamba",
    "create",
    "-y",
    "-p",
    cache,
    "-c",
    "conda-forge",
    "opa",
  ]);
  const folder = peerFolder();
  writeFileSync(join(folder, "bench.rego"), rego(rules));
  const address = `${LOOPBACK}:${await choosePort(0)}`;
  const flags = ["--server", "--addr", address, "--skip-version-check", "--log-level", "error"];
  const args = ["run", ...flags, "--set", "decision_logs.console=true", "bench.rego"];
  const server = await runPeer(binary, args, folder, `http://${address}/health`);
  const post = poster(`http://${address}`, "/v1/data/bench/verdict");
  const measured = poster(`http://${address}`, "/v1/data/bench/verdict?metrics=true");
  return {
    ...server,
    decides: async (input, expected) => (await post<{ result: string }>({ input })).result === expected,
    evaluationMicroseconds: async (input) =>
      (await measured<{ metrics: { timer_rego_query_eval_ns: number } }>({ input })).metrics.timer_rego_query_eval_ns /
      1000,
  };
}
