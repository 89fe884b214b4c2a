import { join } from "node:path";
import { natsConfiguration } from "../configuration/nats.ts";
import { makePrivateFolder, writePrivateFile } from "../configuration/private-file.ts";
import type { Secrets } from "../configuration/secrets.ts";
import { obtainNats, type Say } from "../programs/obtain.ts";
import { choosePort, LOOPBACK } from "./ports.ts";
import { type Recipe, spawnServer } from "./supervised.ts";
import { natsEnvironment } from "./tuning.ts";

export interface PrivateNats {
  /** Every node, separated by commas. */
  url: string;
  recipes: Recipe[];
}

/** A private NATS on loopback: one server, or a cluster of `nodes` whose first is on `port`. */
export async function prepareNats(
  folder: string,
  secrets: Secrets,
  { port, nodes, leaf, say }: { port: number; nodes: number; leaf: string | undefined; say: Say },
): Promise<PrivateNats> {
  const program = await obtainNats(say);
  const address = async (wanted: number): Promise<string> => `${LOOPBACK}:${await choosePort(wanted, "--nats-port")}`;
  const members = await Promise.all(
    Array.from({ length: nodes }, async (_, index) => ({
      name: index === 0 ? "nats" : `nats-${index + 1}`,
      listen: await address(index === 0 ? port : 0),
      peers: await address(0),
    })),
  );

  const recipes = members.map(({ name, listen, peers }): Recipe => {
    const storeFolder = join(folder, name);
    const file = join(storeFolder, "nats.conf");
    const cluster = nodes > 1 ? { listen: peers, nodes: members.map((member) => member.peers) } : undefined;
    makePrivateFolder(storeFolder);
    writePrivateFile(file, natsConfiguration(secrets, { name, listen, storeFolder, cluster, leaf }));
    return {
      name: "nats",
      spawn: () => spawnServer({ ...program, env: { ...program.env, ...natsEnvironment() } }, ["--config", file]),
      readyLine: /Server is ready/,
      stopSignal: "SIGINT",
    };
  });
  return { url: members.map(({ listen }) => `nats://${listen}`).join(","), recipes };
}
