import type { NatsConnection } from "@nats-io/transport-node";
import { ACCOUNT, kickSubject, LIST_CONNECTIONS } from "#bus/callout";
import { isKeyId } from "#core/keys";
import type { Sql } from "#db/database";

/** A connection that was admitted just before its key was revoked appears well within this. */
const RECENT = "5 seconds";
/** Catches what a crash, a parted server or a restored database left connected. */
const ROUTINE_MS = 15_000;
/** A page of connections stays far below the largest message. */
const PAGE = 5000;

interface ConnectionList {
  server: { id: string };
  data: { total: number; connections: { cid: number; authorized_user?: string }[] };
}

/** Ends the NATS connections of keys that are no longer valid. The servers say who is connected, so it keeps no state. */
export class Evictor {
  readonly #system: NatsConnection;
  readonly #sql: Sql;
  #sweptAt = 0;

  constructor(system: NatsConnection, sql: Sql) {
    this.#system = system;
    this.#sql = sql;
  }

  async sweepIfDue(): Promise<void> {
    const recent = await this.#sql.query("select from registry.keys where revoked_at > now() - $1::interval limit 1", [
      RECENT,
    ]);
    if (recent.length > 0 || Date.now() > this.#sweptAt + ROUTINE_MS) await this.sweep();
  }

  async sweep(): Promise<void> {
    const connected = await this.#connectedKeys();
    const rows = await this.#sql.query<{ id: string }>(
      "select id from registry.keys where id = any($1) and revoked_at is null",
      [connected.map(({ id }) => id)],
    );
    const valid = new Set(rows.map(({ id }) => id));
    const unwelcome = connected.filter(({ id }) => !valid.has(id));
    await Promise.all(
      unwelcome.map(({ server, cid }) => this.#system.request(kickSubject(server), JSON.stringify({ cid }))),
    );
    this.#sweptAt = Date.now();
  }

  async #connectedKeys(): Promise<{ id: string; server: string; cid: number }[]> {
    const keys = [];
    for (let offset = 0, most = 1; offset < most; offset += PAGE) {
      const question = JSON.stringify({ acc: ACCOUNT, auth: true, offset, limit: PAGE });
      const answers = await this.#system.requestMany(LIST_CONNECTIONS, question, { strategy: "stall", stall: 50 });
      for await (const answer of answers) {
        const { server, data } = answer.json<ConnectionList>();
        most = Math.max(most, data.total);
        for (const { cid, authorized_user: id = "" } of data.connections) {
          if (isKeyId(id)) keys.push({ id, server: server.id, cid });
        }
      }
    }
    return keys;
  }
}
