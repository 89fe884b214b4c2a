import type { Json } from "#json/value";
import { writeMessage } from "./message.ts";

/** Well inside the shortest timeout that clients are known to use. */
const EVERY_MS = 2000;
/** Progress must rise. A step this small leaves room for the server's own figures, which follow. */
const STEP = 1e-6;

/** The progress notifications of one request, which keep its client from timing out while a person is asked. */
export class Progress {
  readonly #token: Json;
  readonly #toClient: (text: string) => void;
  #last = 0;
  #spoken = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(token: Json, toClient: (text: string) => void) {
    this.#token = token;
    this.#toClient = toClient;
  }

  start(message: string): void {
    this.stop();
    this.#spoken = true;
    const notify = (): void => {
      const params = { progressToken: this.#token, progress: (this.#last += STEP), message };
      this.#toClient(writeMessage({ method: "notifications/progress", params }));
    };
    this.#timer = setInterval(notify, EVERY_MS);
    notify();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Whether a figure from the server may be passed on: not if it would fall behind ours. */
  admits(figure: Json | undefined): boolean {
    if (typeof figure !== "number") return true;
    if (this.#spoken && figure <= this.#last) return false;
    this.#last = figure;
    return true;
  }
}
