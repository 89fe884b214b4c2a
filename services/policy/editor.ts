import { create, toBinary } from "@bufbuild/protobuf";
import type { PublicContext } from "#bus/server";
import { RULES_CHANGED } from "#bus/subjects";
import type { Database } from "#db/database";
import { type Ledger, ledgers } from "#journal/ledger";
import { RulesChangedSchema } from "#proto/snapshot";
import type { Service } from "#runtime/service";
import { startCounters, stopUnusedCounters } from "./counters.ts";
import type { Draft, Kind } from "./draft.ts";
import { resolveGroups } from "./groups.ts";
import { removeVersion, type Saved, saveVersion } from "./store.ts";
import type { Version } from "./versions.ts";

const UNUSED_COUNTERS_MS = 5 * 60_000;

/** Puts rules and policies in force, and takes them out. */
export class Editor {
  readonly #service: Service;
  readonly #database: Database;
  readonly #ledgerOf: (org: string) => Ledger;
  /** By organisation: saves that start counters take turns, or each would start the other's afresh. */
  readonly #counting = new Map<string, Promise<void>>();

  constructor(service: Service, database: Database) {
    this.#service = service;
    this.#database = database;
    this.#ledgerOf = ledgers(service.bus);
    service.every(UNUSED_COUNTERS_MS, "stop unused counters", () => stopUnusedCounters(database, this.#ledgerOf));
  }

  async check(draft: Draft, org: string): Promise<void> {
    await resolveGroups(this.#database, org, draft.definition);
  }

  /** With `basedOn`, undefined when that is no longer the latest revision. */
  save(draft: Draft, context: PublicContext): Promise<Saved>;
  save(draft: Draft, context: PublicContext, basedOn: number): Promise<Saved | undefined>;
  async save(draft: Draft, context: PublicContext, basedOn?: number): Promise<Saved | undefined> {
    const { org } = context.caller;
    if (draft.counters.length > 0) {
      await this.check(draft, org);
      const start = (): Promise<void> => startCounters(this.#database, this.#ledgerOf(org), org, draft.counters);
      const turn = (this.#counting.get(org) ?? Promise.resolve()).then(start, start);
      this.#counting.set(org, turn);
      await turn;
    }
    const saved = await this.#database.transaction((sql) => saveVersion(sql, draft, context, basedOn));
    this.#announce(org);
    return saved;
  }

  async remove(kind: Kind, id: string, context: PublicContext): Promise<Version> {
    const version = await this.#database.transaction((sql) => removeVersion(sql, kind, id, context));
    this.#announce(context.caller.org);
    return version;
  }

  #announce(org: string): void {
    this.#service.nats.publish(RULES_CHANGED, toBinary(RulesChangedSchema, create(RulesChangedSchema, { org })));
  }
}
