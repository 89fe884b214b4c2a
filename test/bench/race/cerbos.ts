import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { choosePort, LOOPBACK } from "#deploy/local/ports";
import { poster } from "./load.ts";
import { type Peer, peerBinary, peerFolder, runPeer } from "./peer.ts";
import type { BenchRule } from "./workload.ts";

const BINARY = `cerbos-${process.platform}-${process.arch}`;

/** A policy for each tool, which is how Cerbos finds rules without trying them all. */
function policyOf(tool: string, rules: readonly BenchRule[]): object {
  const effect = (name: string): object => ({ actions: ["run"], roles: ["agent"], effect: name });
  const denials = rules
    .filter((rule) => (rule.tool ?? tool) === tool)
    .map(({ cel }) => ({
      ...effect("EFFECT_DENY"),
      condition: { match: { expr: cel.replace(/^params\./, "R.attr.").replace(/^agent\./, "P.attr.") } },
    }));
  return {
    apiVersion: "api.cerbos.dev/v1",
    resourcePolicy: { resource: tool, version: "default", rules: [effect("EFFECT_ALLOW"), ...denials] },
  };
}

/** With its audit log going to a file, and with no telemetry. It has two verdicts, so any restriction is a denial. */
export async function startCerbos(rules: readonly BenchRule[]): Promise<Peer> {
  const install = (cache: string): [string, ...string[]] => [
    "npm",
    "install",
    "--prefix",
    cache,
    `@cerbos/${BINARY}@0.55.0`,
  ];
  const binary = peerBinary("CERBOS", `node_modules/@cerbos/${BINARY}/${BINARY}`, install);
  const folder = peerFolder();
  mkdirSync(join(folder, "policies"));
  for (const tool of new Set(rules.flatMap((rule) => rule.tool ?? []))) {
    writeFileSync(join(folder, "policies", `${tool}.json`), JSON.stringify(policyOf(tool, rules)));
  }
  const address = `${LOOPBACK}:${await choosePort(0)}`;
  const config = {
    server: { httpListenAddr: address, grpcListenAddr: `unix:${join(folder, "grpc.sock")}`, metricsEnabled: false },
    storage: { driver: "disk", disk: { directory: join(folder, "policies"), watchForChanges: false } },
    audit: {
      enabled: true,
      accessLogsEnabled: false,
      decisionLogsEnabled: true,
      backend: "file",
      file: { path: join(folder, "audit.log") },
    },
    telemetry: { disabled: true },
  };
  writeFileSync(join(folder, "cerbos.yaml"), JSON.stringify(config));
  const server = await runPeer(
    binary,
    ["server", "--config=cerbos.yaml", "--log-level=error"],
    folder,
    `http://${address}/_cerbos/health`,
  );
  const post = poster(`http://${address}`, "/api/check/resources");
  return {
    ...server,
    decides: async ({ agent, tool, params }, expected) => {
      const { results } = await post<{ results: { actions: { run: string } }[] }>({
        principal: { id: agent.name, roles: ["agent"], attr: agent },
        resources: [{ actions: ["run"], resource: { kind: tool.name, id: params.order, attr: params } }],
      });
      return results[0]?.actions.run === (expected === "allow" ? "EFFECT_ALLOW" : "EFFECT_DENY");
    },
  };
}
