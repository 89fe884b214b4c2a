import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { InterlockError } from "#core/errors";
import type { Program } from "../programs/obtain.ts";
import type { ClaimedProcess } from "./claim.ts";
import { identify, type Identity, signal } from "./identity.ts";

/** A process that has never been ready gets this many tries: what stops it then is a mistake, not an accident. */
const FIRST_START_TRIES = 5;
const RESTART_MS = { first: 50, most: 2000 };
/** Longer than a service drains. */
const STOP_MS = 15_000;
const KEPT_LINES = 12;

export interface Recipe {
  name: string;
  spawn(): ChildProcess;
  /** For a server, the line by which it says that it is ready. A service says so on its IPC channel. */
  readyLine?: RegExp;
  stopSignal: NodeJS.Signals;
}

export interface Watcher {
  changed(): void;
  output(name: string, line: string): void;
}

/**
 * A server has no IPC channel to tell it that the launcher died, so a shell beside it waits for the launcher's pipe to
 * close and then interrupts their process group. The server keeps the pid that `spawn` returns.
 */
const TETHER = `exec 4<&0 </dev/null
(trap '' INT; read _ <&4; kill -INT 0; kill -CONT 0) >/dev/null 2>&1 &
exec "$@" 4<&-`;

export function spawnServer(program: Program, args: string[], descriptors: number[] = []): ChildProcess {
  return spawn("/bin/sh", ["-c", TETHER, "tether", program.path, ...args], {
    cwd: "/",
    env: { PATH: process.env["PATH"], LC_ALL: "C", ...program.env },
    stdio: ["pipe", "pipe", "pipe", ...descriptors],
    // A group of its own: Ctrl-C then reaches the launcher alone, which stops things in order.
    detached: true,
    ...program.account,
  });
}

/** Keeps one process running. */
export class Supervised {
  readonly #recipe: Recipe;
  readonly #watcher: Watcher;
  #child: ChildProcess | undefined;
  #ended: Promise<void> = Promise.resolve();
  #identity: Identity | undefined;
  #port: number | undefined;
  #ready = false;
  #everReady = false;
  #wanted = false;
  #restarts = 0;
  #failures = 0;
  #timer: NodeJS.Timeout | undefined;
  #settle: { resolve(): void; reject(error: Error): void } | undefined;

  constructor(recipe: Recipe, watcher: Watcher) {
    this.#recipe = recipe;
    this.#watcher = watcher;
  }

  get status(): ClaimedProcess {
    return {
      name: this.#recipe.name,
      pid: this.#child?.pid ?? null,
      ready: this.#ready,
      restarts: this.#restarts,
      port: this.#port,
      identity: this.#identity,
    };
  }

  /** Resolves once it is ready. From then until `stop`, it is restarted whenever it ends. */
  start(): Promise<void> {
    if (this.#wanted) throw new Error(`${this.#recipe.name} is already started`);
    this.#wanted = true;
    return new Promise((resolve, reject) => {
      this.#settle = { resolve, reject };
      this.#run();
    });
  }

  async stop(how: NodeJS.Signals = this.#recipe.stopSignal): Promise<void> {
    this.#wanted = false;
    clearTimeout(this.#timer);
    this.#settle?.reject(new InterlockError("unavailable", `${this.#recipe.name} was stopped before it was ready`));
    const child = this.#child;
    child?.kill(how);
    if (child?.pid !== undefined) signal(-child.pid, "SIGCONT");
    const impatience = setTimeout(() => child?.kill("SIGKILL"), STOP_MS);
    await this.#ended;
    clearTimeout(impatience);
  }

  #run(): void {
    const { name, readyLine } = this.#recipe;
    const lastLines: string[] = [];
    let child: ChildProcess;
    try {
      child = this.#recipe.spawn();
    } catch (error) {
      return this.#afterEnd("could not be run", [String(error)]);
    }
    this.#child = child;
    this.#identity = child.pid === undefined ? undefined : identify(child.pid);

    const becomeReady = (port?: number): void => {
      if (this.#child !== child) return;
      [this.#ready, this.#everReady, this.#failures, this.#port] = [true, true, 0, port];
      this.#watcher.changed();
      this.#settle?.resolve();
    };
    child.on("message", (message: { ready?: boolean; port?: number }) => {
      if (message.ready === true) becomeReady(message.port);
    });
    for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
      createInterface({ input }).on("line", (line) => {
        if (lastLines.push(line) > KEPT_LINES) lastLines.shift();
        // A server's own start and stop are pages of routine, shown only if the start fails.
        if (readyLine === undefined || (this.#everReady && this.#wanted)) this.#watcher.output(name, line);
        if (readyLine?.test(line)) becomeReady();
      });
    }

    this.#ended = new Promise((resolve) => {
      const ended = (how: string): void => {
        if (this.#child !== child) return;
        [this.#child, this.#identity, this.#ready] = [undefined, undefined, false];
        this.#watcher.changed();
        resolve();
        this.#afterEnd(how, lastLines);
      };
      child.on("error", (error) => ended(`could not be run (${error.message})`));
      child.on("exit", (code, by) => ended(by === null ? `exited with status ${code}` : `was ended by ${by}`));
    });
    this.#watcher.changed();
  }

  #afterEnd(how: string, lastLines: string[]): void {
    if (!this.#wanted) return;
    const { name } = this.#recipe;
    const pause = Math.min(RESTART_MS.first * 2 ** this.#failures++, RESTART_MS.most);
    if (this.#everReady) this.#watcher.output("interlock", `${name} ${how}; starting it again`);
    // Giving up also waits out the pause, by when the last of the output has been read.
    this.#timer = setTimeout(() => {
      if (this.#everReady || this.#failures < FIRST_START_TRIES) {
        this.#restarts++;
        this.#run();
      } else {
        this.#settle?.reject(new InterlockError("unavailable", [`${name} ${how}:`, ...lastLines].join("\n")));
      }
    }, pause);
  }
}
