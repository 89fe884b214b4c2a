import { Unjudged } from "#core/variables";

/** The condition read a field that the request does not carry. */
export const ABSENT: unique symbol = Symbol("absent");

export type Outcome = boolean | typeof ABSENT | Unjudged;

/** What an evaluation may still spend. It ends below zero if the evaluation ran out. */
export interface Meter {
  remaining: number;
}

export const OVER_COST: Unjudged = new Unjudged("the condition reached its cost limit");

/** Work this small is done even once the meter has run out, so that `costly && false` is still false. */
const SMALL_COST = 100;

/** Charges for work before it is done. False when the work must not be done. */
export function afford(meter: Meter, cost: number): boolean {
  if (cost <= meter.remaining || cost <= SMALL_COST) {
    meter.remaining -= cost;
    return true;
  }
  meter.remaining = Math.min(meter.remaining, -1);
  return false;
}

/** The cost of reading through a text. */
export function textCost(length: number): number {
  return Math.ceil(length / 10);
}
