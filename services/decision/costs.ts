import { applyReport, type Receipt, type Report } from "#agents/cost";
import { describeSpend } from "#agents/describe";
import { InterlockError, toInterlockError } from "#core/errors";
import { nameOfAgent, storedName } from "#engine/request";
import type { Ledger } from "#journal/ledger";
import { storedText } from "#journal/stored";
import { ChargeService, CostService } from "#proto/cost";
import type { Service } from "#runtime/service";
import { isSampled } from "#telemetry/tracing";

const BATCH_REPORTS = 256;
const MAX_WAITING = 16 * BATCH_REPORTS;
const FIND_TIMEOUT_MS = 3000;

interface Waiting {
  report: Report;
  settle: (result: Receipt | InterlockError) => void;
}

/** Serves cost reports. A platform may send one for every action, so they commit in batches, as decisions do. */
export function serveCosts(
  { serve, bus }: Service,
  ledgerOf: (org: string) => Ledger,
  secretOf: (org: string) => string,
): void {
  /** An organisation has a queue for as long as one of its batches is out. */
  const queues = new Map<string, Waiting[]>();

  const commit = async (org: string, reports: Report[]): Promise<(Receipt | InterlockError)[]> => {
    const traces = reports.flatMap(({ author }) => author.traces?.filter(isSampled) ?? []);
    const asked = {
      org,
      agents: reports.map(({ agent }) => agent),
      actionIds: reports.map(({ actionId }) => actionId),
    };
    const foundAt = Date.now();
    const { charges } = await bus.call(ChargeService.method.findCharges, asked, { traces, timeoutMs: FIND_TIMEOUT_MS });
    return ledgerOf(org).transact({ traces }, (transaction) =>
      reports.map((report, index) => applyReport(transaction, report, charges[index], foundAt)),
    );
  };

  const work = async (org: string, queue: Waiting[]): Promise<void> => {
    queues.set(org, queue);
    while (queue.length > 0) {
      const batch = queue.splice(0, BATCH_REPORTS);
      const reports = batch.map(({ report }) => report);
      const results = await commit(org, reports).catch((error: unknown) => batch.map(() => toInterlockError(error)));
      for (const [index, result] of results.entries()) batch[index]?.settle(result);
    }
    queues.delete(org);
  };

  const submit = (org: string, report: Report): Promise<Receipt | InterlockError> =>
    new Promise((settle) => {
      const queue = queues.get(org);
      if (queue === undefined) void work(org, [{ report, settle }]);
      else if (queue.length < MAX_WAITING) queue.push({ report, settle });
      else settle(new InterlockError("overloaded", "too many of this organisation's cost reports are waiting"));
    });

  serve.public(CostService.method.reportCost, async ({ agent: given, actionId, usd = 0 }, author) => {
    const { org, role, agent: ofKey } = author.caller;
    const agent = nameOfAgent(given, role === "agent" ? ofKey : undefined, "agent");
    const secret = secretOf(org);
    const stored = { agent: storedName(agent, secret), actionId: storedName(actionId, secret, storedText) };
    const result = await submit(org, { ...stored, usd, author });
    if (result instanceof InterlockError) throw result;
    const { spend, replayed, ...amounts } = result;
    return { agent, actionId, ...amounts, ...describeSpend(spend), replayed: replayed || undefined };
  });
}
