import { join } from "node:path";
import { SERVICE_NAMES } from "#bus/subjects";
import { secretEnvironment } from "./environment.ts";
import { natsConfiguration, type NatsSettings } from "./nats.ts";
import { makePrivateFolder, writePrivateFile } from "./private-file.ts";
import { secretsIn } from "./secrets.ts";

/**
 * Writes nats.conf and one environment file for each service and for PostgreSQL, and returns their paths. Secrets that
 * the folder holds are kept, so running it again, as after an upgrade, changes no password.
 */
export function writeConfiguration(folder: string, nats: NatsSettings, databaseUrl?: string): string[] {
  makePrivateFolder(folder);
  const secrets = secretsIn(folder);
  const url = databaseUrl ?? `postgres://interlock:${secrets.postgres_password}@postgres:5432/interlock`;
  const envFile = (values: Record<string, string>): string =>
    Object.entries(values)
      .map(([name, value]) => `${name}=${value}\n`)
      .join("");

  const files: Record<string, string | object> = {
    "nats.conf": natsConfiguration(secrets, nats),
    "postgres.env": envFile({ POSTGRES_USER: "interlock", POSTGRES_PASSWORD: secrets.postgres_password }),
    ...Object.fromEntries(SERVICE_NAMES.map((name) => [`${name}.env`, envFile(secretEnvironment(name, secrets, url))])),
  };
  for (const [name, content] of Object.entries(files)) writePrivateFile(join(folder, name), content);
  return ["secrets.json", ...Object.keys(files)].map((name) => join(folder, name));
}
