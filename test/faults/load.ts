import { createHash } from "node:crypto";
import { toInterlockError } from "#core/errors";
import type { ActionInput, Decision } from "#proto/plain";
import type { CallOptions } from "#sdk/caller";
import type { Interlock } from "#sdk/client";
import { connect } from "#sdk/index";
import type { Client } from "#test/support/client";

/** Past this many of one activity no more are started, so an outage does not pile up callers without end. */
const MOST_IN_FLIGHT = 60;

/** One run of an activity. */
export interface Run {
  activity: string;
  startedAt: number;
  endedAt: number;
  failure: string | undefined;
}

export interface Activity {
  everyMs: number;
  /** `id` is new each time. It throws if Interlock did not serve it. */
  run(load: Load, id: string): Promise<void>;
}

/** A whole number under `bound` that depends only on the seed and `about`, so not on the order in which things happen. */
export function draw(seed: number, about: string, bound: number): number {
  return createHash("sha256").update(`${seed} ${about}`).digest().readUInt32BE() % bound;
}

/** Keeps one organisation busy through the SDK, at a pace that does not wait for answers, and notes what it was told. */
export class Load {
  readonly org: string;
  readonly seed: number;
  readonly runs: Run[] = [];
  readonly answered: Decision[] = [];
  /** Answers that break a promise on their face. */
  readonly wrong: string[] = [];
  /** The approvals that were opened, and whether an answer to each was acknowledged. */
  readonly approvals = new Map<string, { approved: boolean }>();
  readonly quarantined: string[] = [];
  /** While false, the SDK tries nothing twice, so every failed request shows. */
  retries = true;
  readonly #nats: Interlock;
  readonly #gateways: readonly Interlock[];
  readonly #timers: NodeJS.Timeout[] = [];
  readonly #running = new Set<Promise<void>>();
  #turn = 0;

  static async open({ org, key, natsUrl }: Client, gatewayUrls: readonly string[], seed: number): Promise<Load> {
    const gateways = await Promise.all(gatewayUrls.map((url) => connect({ url, key })));
    return new Load(org, seed, await connect({ nats: natsUrl, org, key }), gateways);
  }

  private constructor(org: string, seed: number, nats: Interlock, gateways: readonly Interlock[]) {
    this.org = org;
    this.seed = seed;
    this.#nats = nats;
    this.#gateways = gateways;
  }

  start(activities: Readonly<Record<string, Activity>>): void {
    for (const [name, activity] of Object.entries(activities)) {
      let [started, ended] = [0, 0];
      const startOne = (): void => {
        if (started - ended >= MOST_IN_FLIGHT) return;
        const startedAt = Date.now();
        const running: Promise<void> = activity
          .run(this, `${name}-${started++}`)
          .then(() => undefined, describe)
          .then((failure) => {
            ended++;
            this.runs.push({ activity: name, startedAt, endedAt: Date.now(), failure });
            this.#running.delete(running);
          });
        this.#running.add(running);
      };
      this.#timers.push(setInterval(startOne, activity.everyMs));
    }
  }

  /** Starts nothing more, and waits for what is under way. */
  async stop(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    await Promise.all(this.#running);
  }

  async close(): Promise<void> {
    await Promise.all([this.stop(), ...[this.#nats, ...this.#gateways].map((client) => client.close())]);
  }

  /** Calls the gateways in turn and, as a load balancer would, passes over one that accepts no connection. */
  async http<Result>(call: (client: Interlock, options: CallOptions) => Promise<Result>): Promise<Result> {
    const turn = this.#turn++;
    const send = (offset: number): Promise<Result> =>
      call(this.#gateways[(turn + offset) % this.#gateways.length] as Interlock, this.#options());
    return send(0).catch((error: Error) => {
      if ((error.cause as NodeJS.ErrnoException | undefined)?.code !== "ECONNREFUSED") throw error;
      return send(1);
    });
  }

  /** The way in is drawn unless it is given. A verdict outside `expected` is noted as wrong. */
  async decide(
    action: ActionInput & { actionId: string },
    expected: readonly Decision["verdict"][],
    { over = draw(this.seed, action.actionId, 2) === 0 ? "nats" : "http", ...given }: DecideOptions = {},
  ): Promise<Decision> {
    const decision = await (over === "nats"
      ? this.#nats.decide(action, { ...this.#options(), ...given })
      : this.http((client, options) => client.decide(action, { ...options, ...given })));
    this.answered.push(decision);
    if (decision.actionId !== action.actionId || !expected.includes(decision.verdict)) {
      this.wrong.push(`${action.actionId} got ${decision.verdict} (${decision.reason}), not ${expected.join(" or ")}`);
    }
    return decision;
  }

  #options(): CallOptions {
    return this.retries ? {} : { retries: 0 };
  }
}

interface DecideOptions extends CallOptions {
  over?: "nats" | "http";
}

/** Without the names and ports that differ from run to run, so that like failures can be counted. */
function describe(thrown: unknown): string {
  const { code, message } = toInterlockError(thrown);
  return code === "internal" ? String(thrown) : `${code}: ${message.replace(/org-\w+|http:\/\/[\d.:]+\d/g, "…")}`;
}
