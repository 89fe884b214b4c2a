import { type Answering, answerStep, approvalAt, type Step, stepOfClock, withdrawStep } from "#approvals/circuit";
import { type Directory, maySee } from "#approvals/panel";
import { rosterKey } from "#approvals/roster";
import { type ApprovalView, viewOf } from "#approvals/view";
import type { PublicContext } from "#bus/server";
import { InterlockError, toInterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import { type Approval, approvalKey } from "#engine/approval";
import type { Ledger, Transaction } from "#journal/ledger";
import type { AnswerApprovalRequest, GetApprovalRequest, WithdrawApprovalRequest } from "#proto/approvals";
import type { Caller } from "#proto/common";
import { startSpans, tracesOfRecord } from "#telemetry/tracing";
import { takeStep } from "./steps.ts";
import { PARAMS, readActions, readApprovals, readDirectory } from "./store.ts";
import type { Waiters } from "./waiters.ts";

/** Proxies tend to end a request that is silent for longer. The route's `timeout_seconds` is above it. */
const MAX_WAIT_SECONDS = 60;

interface Found {
  approval: Approval;
  directory: Directory;
}

/** Reads, answers and withdraws single approvals. */
export class Desk {
  readonly #sql: Sql;
  readonly #ledgerOf: (org: string) => Ledger;
  readonly #waiters: Waiters;

  constructor(sql: Sql, ledgerOf: (org: string) => Ledger, waiters: Waiters) {
    this.#sql = sql;
    this.#ledgerOf = ledgerOf;
    this.#waiters = waiters;
  }

  async get({ id, wait = 0, brief }: GetApprovalRequest, caller: Caller): Promise<ApprovalView> {
    const { org } = caller;
    const giveUpAt = Date.now() + Math.min(wait, MAX_WAIT_SECONDS) * 1000;
    const read = (): Promise<Found> => this.#findVisible(id, caller);
    const waitUntil = ({ approval }: Found): number =>
      approval.state === "pending" ? Math.min(giveUpAt, approval.expiresAt) : 0;
    const { approval, directory } = await (wait > 0 ? this.#waiters.watch(org, id, read, waitUntil) : read());
    const actions = await readActions(this.#sql, org, [approval], brief ? PARAMS.brief : PARAMS.whole);
    return viewOf(approval, actions.get(id), directory, caller);
  }

  async answer(request: AnswerApprovalRequest, context: PublicContext): Promise<ApprovalView> {
    const { caller } = context;
    const found = await this.#find(request.id, caller.org);
    return this.#change("answer approval", found, context, (approval, transaction) => {
      const directory: Directory = { ...found.directory, rosterOf: (id) => transaction.get(rosterKey(id)) };
      return answerStep(approval, caller, request as Answering, directory, transaction.now);
    });
  }

  async withdraw({ id, reason }: WithdrawApprovalRequest, context: PublicContext): Promise<ApprovalView> {
    const { caller } = context;
    return this.#change("withdraw approval", await this.#findVisible(id, caller), context, (approval, { now }) =>
      withdrawStep(approval, caller, reason, now),
    );
  }

  async #change(
    name: string,
    found: Found,
    { caller, traces }: PublicContext,
    stepOf: (approval: Approval, transaction: Transaction) => Step,
  ): Promise<ApprovalView> {
    const { id, groups } = found.approval;
    const action = (await readActions(this.#sql, caller.org, [found.approval], PARAMS.brief)).get(id);
    const attributes = { "interlock.approval.id": id };
    const spans = startSpans(name, { attributes }, tracesOfRecord(action?.record ?? {}));
    try {
      const author = { caller, traces: spans.traces.length > 0 ? spans.traces : traces };
      const changed = await this.#ledgerOf(caller.org).transact(author, (transaction) => {
        // Read together, so that one round trip brings all that this process lacks.
        for (const group of groups) transaction.get(rosterKey(group.id));
        const written = transaction.get(approvalKey(id));
        if (written === undefined) throw notFound();
        const overdue = stepOfClock(written, transaction.now);
        const step = stepOf(overdue?.approval ?? written, transaction);
        if (overdue !== undefined) takeStep(transaction, overdue, action);
        return takeStep(transaction, step, action);
      });
      spans.end(undefined, { "interlock.approval.state": changed.state });
      if (changed.state !== "pending") this.#waiters.wakeEverywhere(id);
      return viewOf(changed, action, found.directory, caller);
    } catch (error) {
      spans.end(toInterlockError(error).code);
      throw error;
    }
  }

  async #find(id: string, org: string): Promise<Found> {
    const [written] = await readApprovals(this.#sql, org, [id]);
    if (written === undefined) throw notFound();
    const directory = await readDirectory(this.#sql, org, written.groups);
    return { approval: approvalAt(written, Date.now()), directory };
  }

  async #findVisible(id: string, caller: Caller): Promise<Found> {
    const found = await this.#find(id, caller.org);
    if (!maySee(caller, found.approval, found.directory)) throw notFound();
    return found;
  }
}

function notFound(): InterlockError {
  return new InterlockError("not_found", "there is no approval with that id for this key");
}
