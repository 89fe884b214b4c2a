import type { StateKey } from "#journal/state";
import { type Answer, checkAnswer } from "./answer.ts";

const MICROS_PER_USD = 1_000_000;
const DAY_MS = 86_400_000;

/** Hard caps in millionths of a dollar. One that is left out is unlimited. */
export interface Budget {
  dailyMicros?: number;
  monthlyMicros?: number;
}

/** What an agent has spent in one UTC day, and in that day's month. */
export interface Spend {
  /** Days since the epoch. */
  day: number;
  todayMicros: number;
  monthMicros: number;
}

export function spendKey(agent: string): StateKey<Spend> {
  return { key: `spend/${agent}` };
}

/** A cost too small to count in millionths counts as one, so that nothing with a price is free. */
export function toMicros(usd: number): number {
  return usd > 0 ? Math.max(1, Math.round(usd * MICROS_PER_USD)) : 0;
}

export function toUsd(micros: number): number {
  return micros / MICROS_PER_USD;
}

/** The spend in the windows of `now`. They never turn back, so a replica whose clock is behind reopens nothing. */
export function spendAt(spend: Spend | undefined, now: number): Spend {
  const day = Math.floor(now / DAY_MS);
  if (spend !== undefined && spend.day >= day) return spend;
  return { day, todayMicros: 0, monthMicros: spend && sameMonth(spend.day, day) ? spend.monthMicros : 0 };
}

/** Adds an amount, or with a negative one takes it back, in those of the current windows that hold the time `at`. */
export function charge(spend: Spend, micros: number, at?: number): Spend {
  const day = at === undefined ? spend.day : Math.floor(at / DAY_MS);
  return {
    day: spend.day,
    todayMicros: Math.max(0, spend.todayMicros + (day === spend.day ? micros : 0)),
    monthMicros: Math.max(0, spend.monthMicros + (sameMonth(day, spend.day) ? micros : 0)),
  };
}

function sameMonth(day: number, other: number): boolean {
  const month = (days: number): string => new Date(days * DAY_MS).toISOString().slice(0, 7);
  return day === other || month(day) === month(other);
}

export function budgetAnswer(budget: Budget, spend: Spend, estimateMicros: number): Answer | undefined {
  return (
    capAnswer("daily", budget.dailyMicros, spend.todayMicros, estimateMicros) ??
    capAnswer("monthly", budget.monthlyMicros, spend.monthMicros, estimateMicros)
  );
}

function capAnswer(window: string, cap: number | undefined, spent: number, estimate: number): Answer | undefined {
  if (cap === undefined || (spent < cap && spent + estimate <= cap)) return undefined;
  const state = spent >= cap ? "is spent" : `has $${toUsd(cap - spent)} left, less than this action's estimate`;
  return checkAnswer("budget", "block", `The agent's ${window} budget of $${toUsd(cap)} ${state}`);
}
