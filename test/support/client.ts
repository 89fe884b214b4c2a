import { randomBytes } from "node:crypto";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { clientInbox } from "#bus/subjects";
import { keyId } from "#core/keys";
import type { Connection } from "#deploy/local/launch";
import { type CliOptions, type CliResult, runCli } from "./cli.ts";
import { queryOnce } from "./database.ts";
import { type Answer, Http } from "./http.ts";

/** One key of one organisation: its HTTP calls, its command line and its NATS connection. */
export class Client extends Http {
  override readonly key: string;
  readonly org: string;
  readonly natsUrl: string;

  constructor({ url, nats_url }: Pick<Connection, "url" | "nats_url">, org: string, key: string) {
    super(url, key);
    this.key = key;
    this.org = org;
    this.natsUrl = nats_url;
  }

  cli(args: string[], options: CliOptions = {}): Promise<CliResult> {
    return runCli(args, { ...options, env: { INTERLOCK_URL: this.url, INTERLOCK_KEY: this.key, ...options.env } });
  }

  /** The caller closes it. */
  nats(): Promise<NatsConnection> {
    const inboxPrefix = clientInbox(this.org, keyId(this.key) ?? "");
    return connect({ servers: this.natsUrl.split(","), token: this.key, inboxPrefix, maxReconnectAttempts: -1 });
  }

  /** Another key of this organisation, from the body of `POST /v1/keys`. */
  async newKey(spec: { role: string; [field: string]: unknown }): Promise<Client> {
    const { key } = created<{ key: string }>(await this.post("/v1/keys", spec));
    return new Client({ url: this.url, nats_url: this.natsUrl }, this.org, key);
  }
}

/** A running Interlock, as its users see it. */
export class Interlock {
  readonly connection: Connection;
  readonly url: string;
  /** On a cluster, every node, separated by commas. */
  readonly natsUrl: string;
  readonly databaseUrl: string;
  readonly adminKey: string;
  /** The first admin key, of the organisation `default`. */
  readonly admin: Client;

  constructor(connection: Connection) {
    this.connection = connection;
    this.url = connection.url;
    this.natsUrl = connection.nats_url;
    this.databaseUrl = connection.database_url;
    this.adminKey = connection.admin_key;
    this.admin = new Client(connection, connection.org, connection.admin_key);
  }

  /** The admin of a new, empty organisation. */
  async newOrg(): Promise<Client> {
    const name = `org-${randomBytes(5).toString("hex")}`;
    const { admin_key } = created<{ admin_key: string }>(await this.admin.post("/v1/orgs", { name }));
    return new Client(this.connection, name, admin_key);
  }

  sql<Row extends object = Record<string, unknown>>(text: string, values?: unknown[]): Promise<Row[]> {
    return queryOnce<Row>(this.databaseUrl, text, values);
  }
}

function created<Body>({ status, text, body }: Answer): Body {
  if (status !== 201) throw new Error(`expected 201, got ${status}: ${text}`);
  return body as Body;
}
