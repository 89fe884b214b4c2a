import { resolve } from "node:path";
import type { Command } from "commander";
import { InterlockError } from "#core/errors";
import { writeConfiguration } from "#deploy/configuration/write";
import { type JsonOption, printLine } from "../output.ts";

interface ConfigureOptions extends JsonOption {
  listen: string;
  store: string;
  cluster?: string;
  clusterListen: string;
  tlsCert?: string;
  tlsKey?: string;
  tlsCa?: string;
}

export function define(configure: Command): void {
  configure
    .description(
      "Writes nats.conf and each service's secrets into a folder. Run again, it keeps the secrets that are there.\n" +
        "DATABASE_URL names the services' database, and NATS_LEAF_URL an existing NATS cluster to join as a leaf node.",
    )
    .argument("<folder>")
    .option("--listen <host:port>", "where NATS hears clients", "0.0.0.0:4222")
    .option("--store <folder>", "where NATS keeps the event stream", "/data")
    .option("--cluster <list>", "every node of a NATS cluster, as host:port; start each with its own --name")
    .option("--cluster-listen <host:port>", "where a node hears its peers", "0.0.0.0:6222")
    .option("--tls-cert <file>", "the certificate of NATS, by its path on that server")
    .option("--tls-key <file>", "the certificate's key")
    .option("--tls-ca <file>", "the authority that the nodes of a cluster trust")
    .option("--json", "print JSON")
    .action((folder: string, options: ConfigureOptions) => {
      const { listen, store, cluster, clusterListen, tlsCert, tlsKey, tlsCa } = options;
      const tls = tlsCert && tlsKey ? { certificate: tlsCert, key: tlsKey, authority: tlsCa } : undefined;
      if (tls === undefined && (tlsCert ?? tlsKey ?? tlsCa) !== undefined) {
        throw new InterlockError("invalid", "TLS needs both --tls-cert and --tls-key");
      }
      const nodes = cluster?.split(",").map((node) => node.trim());
      const { NATS_LEAF_URL: leaf, DATABASE_URL: databaseUrl } = process.env;
      const nats = { listen, storeFolder: store, tls, leaf, cluster: nodes && { listen: clusterListen, nodes } };
      const files = writeConfiguration(resolve(folder), nats, databaseUrl || undefined);
      const advice = "The first admin key is admin_key in secrets.json. Keep these files private.";
      printLine(options.json ? JSON.stringify({ files }) : [...files, "", advice].join("\n"));
    });
}
