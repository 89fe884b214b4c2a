import { nameMatcher } from "#arguments/match";
import { type Counter, type Known, Unjudged } from "#core/variables";
import type { State, StateKey } from "#journal/state";
import { type Json, type JsonObject, member } from "#json/value";

/** A counter that every decision of the organisation keeps up. */
export interface KeptCounter {
  counter: Counter;
  /** New each time the counter is started, so that series left from an earlier time are never read. */
  id: string;
  /** The actions from before it was started have been counted in. */
  complete: boolean;
  /** When a rule that reads it was last about to be saved. */
  neededAt: number;
}

/** By `Counter.key`. */
export const COUNTERS: StateKey<Record<string, KeptCounter>> = { key: "counters" };

/** A time, and what the actions up to it add; null when one of them had a value that is not a number. */
export type Point = readonly [at: number, amount: number | null];

/** One agent's points for one counter, oldest first. */
export type Series = readonly Point[];

/**
 * Up to this many points a series is exact. Past it, points close in time merge and leave the window with the latest of
 * them: never early, and late by at most 1/128 of the window. That keeps a decision's time apart from the history's size.
 */
const MAX_POINTS = 256;

const INCOMPLETE = new Unjudged("the agent's history is still being counted");
const NOT_A_NUMBER = new Unjudged("an earlier action in the window had a value that is not a number");

export function seriesKey({ id, counter }: KeptCounter, agent: string): StateKey<Series> {
  return {
    key: `history/${id}/${agent}`,
    upkeep: (series) => ({ expiresAt: (series.at(-1)?.[0] ?? 0) + counter.windowMs }),
  };
}

/** What one action adds to a counter. An absent field adds nothing; erased parameters add what cannot be known. */
export function amountOf({ field }: Counter, readParams: () => JsonObject | undefined): number | null {
  if (field === undefined) return 1;
  const params = readParams();
  if (params === undefined) return null;
  const value = field.split(".").reduce<Json | undefined>(member, params);
  if (value === undefined) return 0;
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : null;
}

/** The series with more points in it, and without those that have left the window by `now`. */
export function withPoints(series: Series, points: Series, { windowMs }: Counter, now: number): Series {
  const all = series.concat(points).filter(([at]) => at > now - windowMs);
  all.sort((a, b) => a[0] - b[0]);
  if (all.length <= MAX_POINTS) return all;
  const slot = (at: number): number => Math.floor(at / (windowMs / (MAX_POINTS / 2)));
  const merged: Point[] = [];
  for (const [at, amount] of all) {
    const last = merged.at(-1);
    if (last === undefined || slot(last[0]) !== slot(at)) merged.push([at, amount]);
    else merged[merged.length - 1] = [at, amount === null || last[1] === null ? null : last[1] + amount];
  }
  return merged;
}

export function totalOf(series: Series, { windowMs }: Counter, now: number): Known<number> {
  let total = 0;
  for (const [at, amount] of series) {
    if (at <= now - windowMs) continue;
    if (amount === null) return NOT_A_NUMBER;
    total += amount;
  }
  // Three refunds of 0.10 are 0.30, and not a hair over it.
  return Number.isInteger(total) ? total : Number(total.toPrecision(15));
}

export function readHistory(state: State, agent: string, counter: Counter, now: number): Known<number> {
  const kept = state.get(COUNTERS)?.[counter.key];
  return kept?.complete ? totalOf(state.get(seriesKey(kept, agent)) ?? [], counter, now) : INCOMPLETE;
}

/** Counts an action that was let through. */
export function addToHistory(state: State, agent: string, tool: string, params: JsonObject, now: number): void {
  const counters = state.get(COUNTERS);
  if (counters === undefined) return;
  for (const kept of countersFor(counters, tool)) {
    const amount = amountOf(kept.counter, () => params);
    if (amount === 0) continue;
    const key = seriesKey(kept, agent);
    state.set(key, withPoints(state.get(key) ?? [], [[now, amount]], kept.counter, now));
  }
}

const MAX_REMEMBERED_TOOLS = 10_000;
const finders = new WeakMap<object, (tool: string) => KeptCounter[]>();

function countersFor(counters: Record<string, KeptCounter>, tool: string): KeptCounter[] {
  let find = finders.get(counters);
  if (find === undefined) {
    const tests = Object.values(counters).map((kept) => ({ kept, matches: nameMatcher([kept.counter.tool]) }));
    const byTool = new Map<string, KeptCounter[]>();
    find = (name) => {
      const found = byTool.get(name) ?? tests.filter(({ matches }) => matches(name)).map(({ kept }) => kept);
      if (byTool.size < MAX_REMEMBERED_TOOLS) byTool.set(name, found);
      return found;
    };
    finders.set(counters, find);
  }
  return find(tool);
}
