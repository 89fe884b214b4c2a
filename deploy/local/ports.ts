import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { InterlockError } from "#core/errors";

export const LOOPBACK = "127.0.0.1";

/** Below the ports that systems lend to outgoing connections, so that none takes ours while its server restarts. */
const FREE_RANGE = [10_000, 32_000] as const;

/** `port` if it is free, or some free port for 0. `flag` is what chooses another. */
export async function choosePort(port: number, flag: string = "--port"): Promise<number> {
  for (;;) {
    const candidate = port === 0 ? randomInt(...FREE_RANGE) : port;
    const refusal = await tryToListen(candidate);
    if (refusal === undefined) return candidate;
    if (port !== 0 || refusal !== "EADDRINUSE") {
      const why = refusal === "EADDRINUSE" ? "is in use" : `cannot be used (${refusal})`;
      throw new InterlockError(
        "conflict",
        `port ${candidate} ${why}; choose another with ${flag} (0 picks a free one)`,
      );
    }
  }
}

function tryToListen(port: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    const server = createServer().once("error", (error: NodeJS.ErrnoException) => resolve(error.code ?? "unknown"));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(undefined)));
  });
}
