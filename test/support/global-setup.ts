import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import { run } from "#deploy/programs/run";
import { RUN_URL, type Shared } from "./run.ts";

/** Serves what test files share. Nothing is loaded or started before a file asks, so unit tests alone pay nothing. */
export default async function setup(): Promise<() => Promise<void>> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  const made = new Map<string, Promise<unknown>>();
  const get = <Name extends keyof Shared>(name: Name): Promise<Shared[Name]> => {
    if (!made.has(name)) made.set(name, makers[name]());
    return made.get(name) as Promise<Shared[Name]>;
  };
  const servers = (): Promise<typeof import("./servers.ts")> => import("./servers.ts");
  const makers: { [Name in keyof Shared]: () => Promise<Shared[Name]> } = {
    build: async () => {
      // tsc emits in spite of type errors, and those are for the type check to report.
      await run(join(PACKAGE_ROOT, "node_modules/.bin/tsc"), [], { cwd: PACKAGE_ROOT }).catch(() => undefined);
      await run(process.execPath, [join(PACKAGE_ROOT, "dist/deploy/bundle-hook.js")]);
      return true;
    },
    template: async () => {
      const folder = await mkdtemp(join(tmpdir(), "interlock-template-"));
      cleanUps.push(() => rm(folder, { recursive: true, force: true }));
      await (await servers()).prepareTemplate(folder);
      return folder;
    },
    postgres: async () => (await servers()).startSharedPostgres(cleanUps),
    interlock: async () => (await servers()).startSharedInterlock(await get("postgres"), cleanUps),
  };

  const secretPath = `/${randomUUID()}`;
  const server = createServer(({ url = "" }, response) => {
    if (!url.startsWith(secretPath)) return void response.writeHead(404).end();
    get(basename(url) as keyof Shared).then(
      (value) => response.end(JSON.stringify(value)),
      (error: unknown) => response.writeHead(500).end(String(error)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  process.env[RUN_URL] = `http://127.0.0.1:${(server.address() as AddressInfo).port}${secretPath}`;

  return async () => {
    await Promise.allSettled(made.values());
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
    server.close().closeAllConnections();
  };
}
