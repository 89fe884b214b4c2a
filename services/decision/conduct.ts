import type { BusClient } from "#bus/client";
import { pack } from "#core/packed";
import { RiskService } from "#proto/risk";
import type { Traces } from "#telemetry/tracing";

const TIMEOUT_MS = 500;
/** About as long as conduct takes to reach the risk service at all. */
const REUSE_MS = 100;
const MAX_REMEMBERED = 512;

type Points = ReadonlyMap<string, number>;

/** What the risk service says of one organisation's agents. */
export class Conduct {
  readonly #bus: BusClient;
  readonly #org: string;
  readonly #decides: () => boolean;
  #last: { askedAt: number; points: Points } | undefined;
  /** The last request ran out of time. Until one comes back, batches do not wait for theirs. */
  #hangs = false;

  /** `decides` says whether any rule reads risk. While none does, it is only recorded, and a recent answer will do. */
  constructor(bus: BusClient, org: string, decides: () => boolean) {
    this.#bus = bus;
    this.#org = org;
    this.#decides = decides;
  }

  /** Undefined when the service does not answer. */
  of(agents: readonly string[], traces: Traces): Promise<Points | undefined> | Points | undefined {
    const last = this.#decides() || traces.length > 0 ? undefined : this.#last;
    const age = Date.now() - (last?.askedAt ?? 0);
    if (last !== undefined && age < REUSE_MS && agents.every((agent) => last.points.has(agent))) return last.points;
    // While actions keep coming, asking about the recent agents too spares the next batches their requests.
    const busy = last !== undefined && age < 2 * REUSE_MS && last.points.size < MAX_REMEMBERED;
    const asking = this.#ask([...new Set([...agents, ...(busy ? last.points.keys() : [])])], traces);
    return this.#hangs ? undefined : asking;
  }

  async #ask(agents: readonly string[], traces: Traces): Promise<Points | undefined> {
    const askedAt = Date.now();
    const answer = await this.#bus
      .call(RiskService.method.getConduct, { org: this.#org, agents: pack(agents) }, { traces, timeoutMs: TIMEOUT_MS })
      .catch(() => undefined);
    this.#hangs = answer === undefined && Date.now() - askedAt >= TIMEOUT_MS;
    this.#last = answer && {
      askedAt,
      points: new Map(answer.points.map((points, index) => [agents[index] ?? "", points])),
    };
    return this.#last?.points;
  }
}
