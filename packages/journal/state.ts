import type { MessageInitShape } from "@bufbuild/protobuf";
import type { StateWriteSchema } from "#proto/journal";

/** How a row of state is listed, woken and deleted; see `StateWrite` in journal.proto. */
export interface Upkeep {
  label?: string;
  dueAt?: number;
  expiresAt?: number;
}

/** The key of one row of an organisation's state, with the type of its value. Values are JSON and never mutated. */
export interface StateKey<Value> {
  readonly key: string;
  /** The key holds a random id, so nobody reads it before it is first written. */
  readonly unguessable?: boolean;
  upkeep?(value: Value): Upkeep;
}

/** The state as one decision or change sees it. Whatever it reads, its commit checks. */
export interface State {
  get<Value>(key: StateKey<Value>): Value | undefined;
  /** `undefined` deletes the row. */
  set<Value>(key: StateKey<Value>, value: Value | undefined): void;
}

export interface Write<Value = unknown> {
  key: StateKey<Value>;
  value: Value | undefined;
}

export function toStateWrite({ key, value }: Write): MessageInitShape<typeof StateWriteSchema> {
  return value === undefined
    ? { key: key.key }
    : { key: key.key, value: JSON.stringify(value), ...key.upkeep?.(value) };
}
