import type { JsonObject } from "#json/value";
import type { ActionType } from "./vocabulary.ts";

/**
 * A value that could not be known, or the outcome of a condition that needed one. It may stand in any field or list
 * element below; reading it is an error that `&&`, `||`, `exists` and `all` can absorb.
 */
export class Unjudged {
  /** Names fields and types, never a caller's values. */
  readonly cause: string;

  constructor(cause: string) {
    this.cause = cause;
  }
}

export type Known<T> = T | Unjudged;

/** One simple command of a shell line, with its wrappers (sudo, env, xargs, bash -c) taken off. */
export interface Command {
  /** Without its folder: `terraform` for `/usr/local/bin/terraform`. */
  program: Known<string>;
  flags: readonly Known<string>[];
  args: readonly Known<string>[];
}

/** What a condition asks of the past: `history.count(tool, window)`, or with `field`, `history.sum`. */
export interface Counter {
  /** The same for every condition that asks the same question. */
  key: string;
  tool: string;
  field?: string;
  windowMs: number;
}

/** What an action's parameters say once parsed. Each field may be a getter that does its work when first read. */
export interface Arguments {
  readonly commands: readonly Known<Command>[];
  readonly paths: readonly Known<string>[];
  /** The paths as far as they are spelled out, with `${NAME}` for what is built at run time. */
  readonly named_paths: readonly Known<string>[];
  /** Those named paths that the action may create, change or remove. */
  readonly written_paths: readonly Known<string>[];
  readonly hosts: readonly Known<string>[];
  /** The mail addresses that the action sends to. */
  readonly recipients: readonly string[];
  readonly outbound: Known<boolean>;
  /** Outbound, and carrying more than an address: false for a plain GET. */
  readonly sends_data: Known<boolean>;
  /** Outbound only to read from the tool's own server, which the platform chose and the model did not. */
  readonly lookup: Known<boolean>;
}

/** What a condition reads, under the names that rule authors use. `undefined` is an absent field. */
export interface Variables {
  agent: {
    name: string;
    team: string | undefined;
    owner: string | undefined;
    environment: string | undefined;
    risk_level: string | undefined;
    risk: Known<string>;
    /** A CEL int. */
    risk_score: Known<number>;
    labels: Readonly<Record<string, string>> | undefined;
  };
  tool: { name: string; kind: string | undefined; server: string | undefined };
  params: JsonObject;
  cost: { estimated_usd: number | undefined; spent_today_usd: number; spent_month_usd: number };
  /** Milliseconds since the epoch; a CEL timestamp. */
  now: number;
  firewall: {
    readonly secrets: readonly Known<string>[];
    readonly cards: readonly Known<string>[];
    readonly ibans: readonly Known<string>[];
    readonly emails: readonly Known<string>[];
    readonly ssns: readonly Known<string>[];
    readonly phones: readonly Known<string>[];
    readonly classes: readonly string[];
    readonly injection: number;
  };
  action: Arguments & { readonly type: ActionType; readonly injection: number };
  session: {
    readonly data_classes: readonly string[];
    readonly untrusted: Known<boolean>;
    readonly tools: readonly Known<string>[];
  };
  history: (counter: Counter) => Known<number>;
}
