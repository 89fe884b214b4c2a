import { parseArgs } from "node:util";
import { InterlockError } from "#core/errors";

export const DEFAULT_AGENT = "claude-code";
export const DEFAULT_TIMEOUT_SECONDS = 10;

export interface HookOptions {
  agent: string | undefined;
  ask: boolean;
  timeoutMs: number;
}

const OPTIONS = { agent: { type: "string" }, ask: { type: "boolean" }, timeout: { type: "string" } } as const;

/** `args` may start with `hook claude-code`. */
export function readOptions(args: string[]): HookOptions {
  try {
    const own = args.slice(args[0] === "hook" ? 2 : 0);
    const { agent, ask = false, timeout } = own.length === 0 ? {} : parseArgs({ args: own, options: OPTIONS }).values;
    const timeoutMs = Number(timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    if (timeoutMs > 0) return { agent, ask, timeoutMs };
  } catch {
    // One message serves every mistake.
  }
  throw new InterlockError("invalid", "the hook's options are --agent NAME, --ask and --timeout SECONDS");
}
