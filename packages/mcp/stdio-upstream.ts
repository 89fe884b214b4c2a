import { spawn } from "node:child_process";
import { once } from "node:events";
import { InterlockError } from "#core/errors";
import { readLines } from "./lines.ts";
import { GRACE_MS, type Listener, type Upstream } from "./upstream.ts";

const KILL_MS = 1000;

/** The environment less Interlock's settings, and less any other variable that holds its key. */
export function withoutKey(env: NodeJS.ProcessEnv, key: string): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !/^INTERLOCK_/i.test(name) && !value?.includes(key.trim())),
  );
}

/** Runs the server as a child process. Its standard error is the proxy's. */
export function stdioUpstream([program = "", ...args]: string[], env: NodeJS.ProcessEnv, listener: Listener): Upstream {
  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const { stdin, stdout } = child;
  // A server that has gone is reported by its exit.
  stdin.on("error", () => {});
  const kill = (): void => {
    child.kill();
    setTimeout(() => child.kill("SIGKILL"), KILL_MS).unref();
  };
  const read = readLines(stdout, (line) => listener.fromServer(line));
  read.catch(kill);

  const end = async (): Promise<number> => {
    await once(child, "exit").catch((cause: NodeJS.ErrnoException) => {
      throw new InterlockError("invalid", `cannot start the server: ${cause.code ?? cause.name}`, { cause });
    });
    // A process that the server left behind can hold its output open.
    await Promise.race([read, once(AbortSignal.timeout(KILL_MS), "abort")]);
    stdout.destroy();
    return child.exitCode ?? (child.killed ? 0 : 1);
  };
  return {
    send: ({ text }) => void stdin.write(`${text}\n`),
    close: () => {
      stdin.end();
      setTimeout(kill, GRACE_MS).unref();
    },
    kill,
    ended: end(),
  };
}
