import type { JournalRecord } from "#journal/record";
import { addEvent, type Conduct, fadedAt } from "./conduct.ts";
import { factorsOf } from "./factors.ts";

/** The conduct of one organisation's agents, as of one place in its chain. */
export class Scoreboard {
  readonly agents: Map<string, Conduct>;
  /** The last sequence that is folded in. */
  place: number;
  /** For each agent with changes that are not yet saved, the place that its last one came with. */
  readonly unsaved = new Map<string, number>();
  savedPlace: number;

  constructor(place: number = 0, agents: Iterable<[string, Conduct]> = []) {
    this.place = this.savedPlace = place;
    this.agents = new Map(agents);
  }

  /** Only the records' order and their own times count, so any batching, on any replica, gives the same result. */
  fold(events: readonly { record: JournalRecord }[], through: number): void {
    for (const { record } of events) {
      const agent = record.agent?.name;
      const factors = factorsOf(record);
      if (agent === undefined || factors.length === 0) continue;
      let conduct = this.agents.get(agent);
      if (conduct === undefined) this.agents.set(agent, (conduct = {}));
      const at = Date.parse(record.at);
      for (const factor of factors) addEvent(conduct, factor, at);
      this.unsaved.set(agent, through);
    }
    this.place = through;
  }

  markSaved(place: number): void {
    this.savedPlace = place;
    for (const [agent, changedAt] of this.unsaved) if (changedAt <= place) this.unsaved.delete(agent);
  }

  forgetFaded(now: number): void {
    for (const [agent, conduct] of this.agents) if (fadedAt(conduct) < now) this.agents.delete(agent);
  }
}
