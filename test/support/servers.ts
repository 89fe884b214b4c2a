import { natsConfiguration } from "#deploy/configuration/nats";
import { makeSecrets, secretsIn } from "#deploy/configuration/secrets";
import type { Connection } from "#deploy/local/launch";
import { preparePostgres } from "#deploy/local/postgres";
import { Supervised } from "#deploy/local/supervised";
import { createDatabaseIn } from "./database.ts";
import { newDataFolder, removeFolder, startInterlock } from "./interlock.ts";

type CleanUps = (() => Promise<unknown>)[];
type Testcontainers = typeof import("testcontainers");

const IMAGES = { postgres: "postgres:17-alpine", nats: "nats:2.11-alpine" };

let docker: Promise<Testcontainers | undefined> | undefined;

/** Testcontainers, if a Docker engine answers. */
function containers(): Promise<Testcontainers | undefined> {
  docker ??= import("testcontainers").then((library) =>
    library.getContainerRuntimeClient().then(
      () => library,
      () => undefined,
    ),
  );
  return docker;
}

export async function prepareTemplate(folder: string): Promise<void> {
  await preparePostgres(folder, secretsIn(folder).postgres_password, () => {});
}

export async function startSharedPostgres(cleanUps: CleanUps): Promise<string> {
  const library = await containers();
  if (library !== undefined) {
    const password = makeSecrets().postgres_password;
    const container = await new library.GenericContainer(IMAGES.postgres)
      .withEnvironment({ POSTGRES_USER: "interlock", POSTGRES_PASSWORD: password })
      .withExposedPorts(5432)
      // The image starts the server once to set it up, and then for good.
      .withWaitStrategy(library.Wait.forLogMessage(/ready to accept connections/, 2))
      .start();
    cleanUps.push(() => container.stop());
    return `postgres://interlock:${password}@${container.getHost()}:${container.getMappedPort(5432)}/interlock`;
  }

  const folder = await newDataFolder();
  const { url, recipe } = await preparePostgres(folder, secretsIn(folder).postgres_password, () => {});
  const server = new Supervised(recipe, { changed: () => {}, output: () => {} });
  cleanUps.push(
    () => removeFolder(folder),
    () => server.stop(),
  );
  await server.start();
  return url;
}

export async function startSharedInterlock(postgresUrl: string, cleanUps: CleanUps): Promise<Connection> {
  const dataFolder = await newDataFolder({ database: false });
  cleanUps.push(() => removeFolder(dataFolder));
  const env: NodeJS.ProcessEnv = { DATABASE_URL: await createDatabaseIn(postgresUrl) };

  const library = await containers();
  if (library !== undefined) {
    const settings = { name: "nats", listen: "0.0.0.0:4222", storeFolder: "/data" };
    const content = JSON.stringify(natsConfiguration(secretsIn(dataFolder), settings));
    const container = await new library.GenericContainer(IMAGES.nats)
      .withCopyContentToContainer([{ content, target: "/etc/nats/nats-server.conf" }])
      .withExposedPorts(4222)
      .withWaitStrategy(library.Wait.forLogMessage(/Server is ready/))
      .start();
    cleanUps.push(() => container.stop());
    env["NATS_URL"] = `nats://${container.getHost()}:${container.getMappedPort(4222)}`;
  }

  const interlock = await startInterlock({ dataFolder, env });
  cleanUps.push(() => interlock.stop());
  return interlock.connection;
}
