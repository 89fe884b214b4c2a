import { once } from "node:events";
import type { Server } from "node:http";
import { Server as TcpServer } from "node:net";

/** A request that is already on its way over a kept-alive connection arrives well within this. */
const IDLE_GRACE_MS = 250;
/** Only a long poll is still waiting by then. It gets a retryable error before the process must exit. */
const WAIT_MS = 5000;

/**
 * Takes no new connection, and resolves once the open ones have ended. `Server.close` would cut idle connections at
 * once, failing any request that a client is just sending; here each gets its answer, which tells the client to leave.
 */
export async function drain(server: Server, endWaits: () => void): Promise<void> {
  const closed = once(server, "close");
  TcpServer.prototype.close.call(server);
  const sweep = setInterval(() => server.closeIdleConnections(), IDLE_GRACE_MS);
  const deadline = setTimeout(endWaits, WAIT_MS);
  await closed;
  clearInterval(sweep);
  clearTimeout(deadline);
}
