import type { Id, Message } from "./message.ts";

/** The wrapped server, however it is reached. */
export interface Upstream {
  send(message: Message): void;
  /** Lets the server answer what it has, for a short while, and then ends it. */
  close(): void;
  /** Ends it now. */
  kill(): void;
  /** Settles once the server has gone and all that it sent is delivered. Gives the proxy's exit status. */
  ended: Promise<number>;
}

/** What an upstream tells the proxy. */
export interface Listener {
  fromServer(text: string): void;
  /** Whether a request is still without its response. */
  awaits(id: Id): boolean;
  /** No response will come. Does nothing if one has. */
  giveUp(id: Id, why: string): void;
}

/** How long a server gets to finish after the client has left. */
export const GRACE_MS = 5000;
