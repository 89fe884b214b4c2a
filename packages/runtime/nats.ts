import { connect, type ConnectionOptions, type NatsConnection } from "@nats-io/transport-node";
import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";
import { requiredSetting } from "./settings.ts";

/** A commit holds the largest parameters once masked, which can be longer than they were. */
const NEEDED_PAYLOAD_BYTES = 4 * LIMITS.paramsBytes;

/** Connects to NATS_URL (a comma-separated list), waits for it to be there, and never gives up reconnecting. */
export async function connectToNats(options: ConnectionOptions): Promise<NatsConnection> {
  const connection = await connect({
    servers: requiredSetting("NATS_URL").split(","),
    waitOnFirstConnect: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    // Two missed pings end a connection, so a server that hangs is left within seconds.
    pingInterval: 2000,
    noAsyncTraces: true,
    ...options,
  });
  const allowed = connection.info?.max_payload ?? 0;
  if (allowed < NEEDED_PAYLOAD_BYTES) {
    await connection.close();
    throw new InterlockError(
      "invalid",
      `NATS has a max_payload of ${allowed}; Interlock needs ${NEEDED_PAYLOAD_BYTES}`,
    );
  }
  return connection;
}
