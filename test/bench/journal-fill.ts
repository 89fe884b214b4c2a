import { create } from "@bufbuild/protobuf";
import type { Sql } from "#db/database";
import type { PolicyDefinition } from "#engine/policy";
import { Simulator } from "#engine/simulator";
import { packEntries } from "#journal/entry";
import { ActionSchema } from "#proto/decision";
import { CommitRequestSchema } from "#proto/journal";
import { commit } from "#services/journal/commit";

const BATCH = 256;
const TOOLS = 200;
const AGENTS = 199;
/** Deciding is what takes the time, so each decided action is recorded many times under new ids. */
const DISTINCT = 20_011;
const VERDICTS = ["block", "require_approval", "block", "escalate", "allow"] as const;

/** Five rules a tool: one observes, and one reads a field that half the actions lack. */
export const FILL_RULES: PolicyDefinition[] = Array.from({ length: TOOLS * 5 }, (_, index) => {
  const id = `rule-${index}`;
  const mode = index % 5 === 2 ? "observe" : "active";
  const test = index % 5 === 4 ? "params.urgent == true" : `params.amount > ${990 - (index % 5) * 40}`;
  const condition = `tool.name == "tool-${Math.floor(index / 5)}" && ${test}`;
  const verdict = VERDICTS[index % 5] ?? "allow";
  const rule = {
    id,
    condition,
    verdict,
    mode,
    reason: id,
    actionTypes: [],
    redactClasses: [],
    owasp: [`LLM0${index % 7}`],
  };
  return { id, lone: true, revision: 1, mode, lists: {}, rules: [{ ...rule, mode }] };
});

/**
 * Appends the real engine's decisions under `FILL_RULES` through `journal.commit`, evenly over the last `spanMs`.
 * Record n is action `fill-n` in session `session-⌊n/20⌋`, with about 400 bytes of parameters.
 */
export async function fillJournal(sql: Sql, org: string, count: number, spanMs: number = 3_600_000): Promise<void> {
  const simulator = new Simulator(FILL_RULES);
  for (let n = 0; n < Math.min(count, DISTINCT); n++) {
    const params = {
      amount: (n * 7919) % 997,
      note: "lorem ipsum ".repeat(30),
      urgent: n % 3 === 0 ? false : undefined,
    };
    const action = { agent: { name: `agent-${n % AGENTS}` }, tool: { name: `tool-${n % TOOLS}` } };
    simulator.decide(create(ActionSchema, { ...action, sessionId: `s-${n}`, params: JSON.stringify(params) }));
  }
  const began = Date.now() - spanMs;
  let committing: Promise<unknown> = Promise.resolve();
  for (let first = 0; first < count; first += BATCH) {
    const at = Math.floor(began + (spanMs * first) / count);
    const iso = new Date(at).toISOString();
    const entries = Array.from({ length: Math.min(BATCH, count - first) }, (_, index) => first + index).flatMap((n) => {
      const entry = simulator.entries[n % DISTINCT];
      const ids = { at: iso, action_id: `fill-${n}`, session_id: `session-${Math.floor(n / 20)}` };
      return entry === undefined ? [] : { ...entry, record: { ...entry.record, ...ids } };
    });
    const columns = packEntries(entries).map((column) => Buffer.from(column));
    await committing;
    committing = commit(sql, create(CommitRequestSchema, { org, columns, at, deadline: Date.now() + 60_000 }));
    // Lets the statement leave, so that PostgreSQL works while the next batch is made.
    await new Promise(setImmediate);
  }
  await committing;
}
