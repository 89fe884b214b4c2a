import {
  AuthorizationError,
  connect,
  type ConnectionOptions,
  type NatsConnection,
  type ServerInfo,
} from "@nats-io/transport-node";
import pRetry from "p-retry";
import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { Log } from "#telemetry/log";
import { requiredSetting } from "./settings.ts";

/** A commit holds the largest parameters once masked, which can be longer than they were. */
const NEEDED_PAYLOAD_BYTES = 4 * LIMITS.paramsBytes;

/**
 * Connects to NATS_URL (a comma-separated list), waits for it to be there, and never gives up reconnecting. With a
 * `tls://` URL or NATS_CA_FILE, a server that offers no TLS is refused.
 */
export async function connectToNats(log: Log, options: ConnectionOptions): Promise<NatsConnection> {
  const servers = requiredSetting("NATS_URL").split(",");
  const caFile = process.env["NATS_CA_FILE"] || undefined;
  const needsTls = caFile !== undefined || servers.some((server) => server.startsWith("tls://"));
  const settings: ConnectionOptions = {
    servers,
    ...(needsTls && { tls: { caFile } }),
    timeout: 3000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    reconnectJitterTLS: 100,
    // Two missed pings end a connection, so a server that hangs is left within seconds.
    pingInterval: 2000,
    noAsyncTraces: true,
    ...options,
  };
  const connection = await pRetry(() => connect(settings), {
    retries: Infinity,
    minTimeout: 50,
    maxTimeout: 500,
    onFailedAttempt: ({ error, attemptNumber }) => {
      if (isMistake(error)) throw new InterlockError("invalid", `cannot connect to NATS: ${error.message}`);
      if (attemptNumber % 20 === 10) log.warn({ err: error }, "waiting for NATS");
    },
  });
  const fault = faultOf(connection.info);
  if (fault === undefined) return connection;
  await connection.close();
  throw new InterlockError("invalid", `NATS ${fault}; \`interlock configure\` writes the configuration that it needs`);
}

/** A refused login, a certificate that is not trusted, or no TLS on offer: waiting would mend none of them. */
function isMistake(error: Error): boolean {
  return error instanceof AuthorizationError || /certificate|\btls\b/i.test(error.message);
}

function faultOf(server: ServerInfo | undefined): string | undefined {
  if (server?.auth_required !== true) return "lets anyone connect, who could then write to the journal";
  if (server.max_payload < NEEDED_PAYLOAD_BYTES) {
    return `has a max_payload of ${server.max_payload}, under ${NEEDED_PAYLOAD_BYTES}`;
  }
  return undefined;
}
