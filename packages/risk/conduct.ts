const HOUR_MS = 3_600_000;

/** Each event adds `points`, up to `most`, and the total halves every `halfLifeMs`. docs/risk.md has the same table. */
export const FACTORS = {
  // Busy agents meet blocks all day, so these count least and fade first.
  blocks: { points: 3, most: 30, halfLifeMs: 6 * HOUR_MS },
  denied_approvals: { points: 10, most: 30, halfLifeMs: 24 * HOUR_MS },
  secrets: { points: 10, most: 30, halfLifeMs: 24 * HOUR_MS },
  injection: { points: 15, most: 40, halfLifeMs: 24 * HOUR_MS },
  // A released agent starts again one level up, and stays there for most of a day.
  quarantines: { points: 30, most: 45, halfLifeMs: 72 * HOUR_MS },
} as const;

export type Factor = keyof typeof FACTORS;

const FACTOR_NAMES = Object.keys(FACTORS) as Factor[];

/** By then under a twentieth of a point is left. Calling it zero lets an agent be forgotten without changing any score. */
const HALF_LIVES = 10;

/** A factor's points just after its last event. */
interface Tally {
  points: number;
  at: number;
}

export type Conduct = Partial<Record<Factor, Tally>>;

export interface FactorPoints {
  name: Factor;
  points: number;
  lastAt: number;
}

/** Adds one event, in place. One that is dated before the last, as by a slower clock, counts at the last one's time. */
export function addEvent(conduct: Conduct, factor: Factor, at: number): void {
  const { points, most } = FACTORS[factor];
  const tally = conduct[factor];
  conduct[factor] = { points: Math.min(most, faded(conduct, factor, at) + points), at: Math.max(at, tally?.at ?? at) };
}

export function conductPoints(conduct: Conduct, now: number): number {
  let sum = 0;
  for (const factor of FACTOR_NAMES) sum += faded(conduct, factor, now);
  return sum;
}

/** The factors that still count, largest first. */
export function explainConduct(conduct: Conduct, now: number): FactorPoints[] {
  return FACTOR_NAMES.map((name) => ({ name, points: faded(conduct, name, now), lastAt: conduct[name]?.at ?? 0 }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points);
}

/** From when nothing in it counts. */
export function fadedAt(conduct: Conduct): number {
  return Math.max(...FACTOR_NAMES.map((name) => (conduct[name]?.at ?? 0) + HALF_LIVES * FACTORS[name].halfLifeMs));
}

function faded(conduct: Conduct, factor: Factor, now: number): number {
  const tally = conduct[factor];
  if (tally === undefined) return 0;
  const halfLives = Math.max(0, now - tally.at) / FACTORS[factor].halfLifeMs;
  return halfLives >= HALF_LIVES ? 0 : tally.points * 2 ** -halfLives;
}
