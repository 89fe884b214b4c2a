import { create } from "@bufbuild/protobuf";
import { scanJson } from "#detectors/scan";
import type { State, StateKey } from "#journal/state";
import { CallerSchema } from "#proto/common";
import type { Action, Decision } from "#proto/decision";
import { decide } from "./decide.ts";
import type { DecisionEntry } from "./decision-entry.ts";
import { COUNTERS } from "./history.ts";
import type { PolicyDefinition } from "./policy.ts";
import { toDecision } from "./reply.ts";
import { admit } from "./request.ts";
import { countersOf, Rulebook } from "./rulebook.ts";

const PLATFORM = create(CallerSchema, { role: "platform" });

export class MemoryState implements State {
  readonly #values = new Map<string, unknown>();

  get<Value>({ key }: StateKey<Value>): Value | undefined {
    return this.#values.get(key) as Value | undefined;
  }

  set<Value>({ key }: StateKey<Value>, value: Value | undefined): void {
    this.#values.set(key, value);
  }
}

/** An organisation in memory, on the real engine and detectors, which decides one action at a time. */
export class Simulator {
  readonly state: State = new MemoryState();
  /** The journal, in order. */
  readonly entries: DecisionEntry[] = [];
  readonly #rulebook: Rulebook;

  /** A rulebook can serve many simulators, which then need not compile it again. */
  constructor(rules: Rulebook | readonly PolicyDefinition[]) {
    this.#rulebook = rules instanceof Rulebook ? rules : Rulebook.of(rules);
    const counters = [...this.#rulebook.policies].flatMap(countersOf);
    const kept = counters.map(
      (counter) => [counter.key, { counter, id: counter.key, complete: true, neededAt: 0 }] as const,
    );
    this.state.set(COUNTERS, Object.fromEntries(kept));
  }

  /** Throws what the service would answer to an invalid action. Risk is the declared level alone. */
  decide(action: Action, now: number = Date.now()): Decision {
    const request = admit(action, PLATFORM, "");
    const evidence = { ...scanJson(request.paramsText), conductPoints: 0 };
    const entry = decide(request, evidence, { rulebook: this.#rulebook, state: this.state, now });
    return toDecision(entry.record, BigInt(this.entries.push(entry)), request, evidence);
  }
}
