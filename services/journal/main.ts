import { ChargeService } from "#proto/cost";
import { JournalService } from "#proto/journal";
import { openDatabase } from "#runtime/database";
import { runService } from "#runtime/service";
import { findCharges } from "./charges.ts";
import { startAudit } from "./audit.ts";
import { commit } from "./commit.ts";
import { readEvents, readHeads } from "./events.ts";
import { deleteExpiredState } from "./expiry.ts";
import { watchJournal } from "./gauges.ts";
import { Relay } from "./relay.ts";

const COMMIT_CONNECTIONS = 8;
/** By then the commit is past its deadline, and nobody waits for it. */
const COMMIT_TIMEOUT_MS = 4000;

await runService("journal", async (service) => {
  const { serve } = service;
  // Commits have connections of their own, so that no query can hold up a decision.
  const commits = await openDatabase(service, COMMIT_CONNECTIONS, COMMIT_TIMEOUT_MS);
  const database = await openDatabase(service);
  const checkpointer = await startAudit(service);
  const relay = new Relay(service, database);
  watchJournal(database);

  serve.internal(JournalService.method.commit, async (request) => {
    checkpointer.refuseIfBehind(request.org);
    const response = await commit(commits, request);
    if (response.outcome === "committed") relay.committed(request, Number(response.firstSequence));
    return response;
  });
  serve.internal(JournalService.method.readEvents, ({ org, after, topics }) =>
    readEvents(database, org, Number(after), topics),
  );
  serve.internal(JournalService.method.getHeads, async () => ({ sequences: await readHeads(database) }));
  serve.internal(ChargeService.method.findCharges, (request) => findCharges(database, request));
  service.every(60_000, "delete expired state", () => deleteExpiredState(database));
});
