import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase } from "#test/support/database";
import { until } from "#test/support/wait";
import { Database } from "./database.ts";

const UNAVAILABLE = { code: "unavailable" };

/** A pool behind a relay whose open connections can be made to lead nowhere, as they do after a failover. */
async function behindRelay() {
  const made = await createDatabase({ migrated: false });
  const { hostname, port } = new URL(made.url);
  const links = [];
  const relay = createServer((near) => {
    const far = connect(Number(port), hostname);
    for (const end of [near, far]) end.on("error", () => {});
    near.pipe(far).pipe(near);
    links.push({ near, far });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const url = Object.assign(new URL(made.url), { host: `127.0.0.1:${relay.address().port}` }).href;
  const database = new Database(url, "test", 4, 1500);
  onTestFinished(async () => {
    for (const { near, far } of links) for (const end of [near, far]) end.destroy();
    relay.close();
    await Promise.all([database.close(), made.close()]);
  });
  await Promise.all([1, 2, 3].map(() => database.query("select 1")));
  return { database, hang: () => links.forEach(({ near }) => near.unpipe()) };
}

test("when the open connections hang, one statement fails and the next gets a new connection", async () => {
  const { database, hang } = await behindRelay();
  hang();
  await expect(database.query("select 1")).rejects.toMatchObject(UNAVAILABLE);
  expect(await database.query("select 1 as one")).toEqual([{ one: 1 }]);
});

test("a transaction that hangs fails, and leaves nothing behind", async () => {
  const { database, hang } = await behindRelay();
  await database.query("create table notes (id int)");
  const work = async (sql) => {
    await sql.query("insert into notes values (1)");
    hang();
  };
  await expect(database.transaction(work)).rejects.toMatchObject(UNAVAILABLE);
  expect(await database.query("select from notes")).toEqual([]);
});

test("a server that ends its connections, one idle and one in a transaction, fails only that transaction", async () => {
  const { database } = await behindRelay();
  const work = async (sql) => {
    await sql.query(
      "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
    );
    await sql.query("select pg_terminate_backend(pg_backend_pid())");
  };
  await expect(database.transaction(work)).rejects.toMatchObject(UNAVAILABLE);
  expect(await until(() => database.query("select 1 as one"))).toEqual([{ one: 1 }]);
});
