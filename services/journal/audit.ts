import type { MessageInitShape } from "@bufbuild/protobuf";
import { type PublicKey, signCheckpoint } from "#audit/checkpoint";
import { stepsOver, verificationOf } from "#audit/report";
import { InterlockError } from "#core/errors";
import type { Database } from "#db/database";
import { journalChange } from "#journal/outbox";
import { AuditService, type SigningKeySchema } from "#proto/audit";
import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { requiredSetting } from "#runtime/settings";
import { Checkpointer, checkpointMessage } from "./checkpointer.ts";
import { carryOutErasure, Eraser, recordErasure, retentionDays } from "./erase.ts";
import { readHeads } from "./events.ts";
import { type End, exportPart } from "./export.ts";
import { Folder } from "./folder.ts";
import { currentHead, listRecords, periodOf, readStory } from "./list.ts";
import { segmentsDue } from "./segments.ts";
import { currentSigner, listedKeys } from "./signing-keys.ts";
import { Worker } from "./workers.ts";

const INDEX_MS = 500;
const ERASE_MS = 60_000;
const HOUR_MS = 3_600_000;

const { method } = AuditService;

/** Starts everything that reads, signs or erases the chains. It throws if the database is behind its checkpoints. */
export async function startAudit(service: Service): Promise<Checkpointer> {
  const { serve, stopping } = service;
  const days = retentionDays(process.env["INTERLOCK_RETENTION_DAYS"]);
  const folder = new Folder(requiredSetting("INTERLOCK_JOURNAL_DIR"));
  // Signing and indexing have connections of their own, and indexing a thread, so that no reader can hold them up.
  const [upkeep, sql] = [await openDatabase(service, 2), await openDatabase(service)];
  const [background, reader] = [new Worker(service, { yields: true }), new Worker(service, { yields: false })];
  const checkpointer = new Checkpointer(service, upkeep, folder);
  await checkpointer.start();

  serve.public(method.listRecords, (query, { caller }) => listRecords(sql, caller.org, query, stopping));
  serve.public(method.getStory, ({ id }, { caller }) => readStory(sql, caller.org, id));
  serve.public(method.getReport, async ({ since, until }, { caller: { org } }) => {
    const report = await reader.run("countReport", org, await currentHead(sql, org), periodOf({ since, until }));
    return Object.assign(report, { since, until });
  });
  serve.public(method.getTimeline, async (request, { caller: { org } }) => {
    const { until = Date.now(), since = until - HOUR_MS } = periodOf(request);
    return reader.run("countTimeline", org, await currentHead(sql, org), stepsOver(since, until, request.step));
  });

  const endOf = async (org: string): Promise<End> => {
    const head = await currentHead(sql, org);
    const signer = await checkpointer.signer();
    const last = await checkpointer.sign(org, signer);
    const seal = last && signCheckpoint("seal", { ...last, at: new Date().toISOString() }, signer.privateKey);
    return { sequence: seal?.sequence ?? head, seal };
  };
  serve.public(method.verifyJournal, async ({ after }, { caller: { org } }) => {
    if (!after) await endOf(org);
    return verificationOf(await reader.run("verifyStep", org, folder.path, Number(after ?? 0)));
  });
  serve.public(method.exportJournal, ({ cursor }, { caller: { org } }) =>
    exportPart(sql, org, cursor, { end: () => endOf(org), lines: (range) => reader.run("readLines", org, range) }),
  );
  serve.public(method.getCheckpoint, async (_request, { caller: { org } }) => {
    await currentHead(sql, org);
    const checkpoint = await checkpointer.sign(org, await checkpointer.signer());
    if (checkpoint !== undefined) return checkpointMessage(checkpoint);
    throw new InterlockError("conflict", "the chain does not extend its last checkpoint: run `interlock audit verify`");
  });

  serve.public(method.listSigningKeys, async () => {
    await checkpointer.signer();
    return { data: (await listedKeys(sql)).reverse().map(keyMessage) };
  });
  serve.public(method.rotateSigningKey, async (_request, context) => {
    if (!context.caller.root) {
      throw new InterlockError(
        "forbidden",
        "the signing key serves every organisation: only the first admin key rotates it",
      );
    }
    const { listed } = await currentSigner(sql, folder, { rotate: true });
    const data = { key_id: listed.id, generation: listed.generation };
    await journalChange(sql, context.caller.org, { type: "signing_key.rotated", data }, context);
    return keyMessage(listed);
  });

  serve.public(method.eraseParams, async ({ before, agent, actionId }, context) => {
    const { org } = context.caller;
    checkpointer.refuseIfBehind(org);
    const sequence = await recordErasure(sql, org, { before, agent, actionId }, context);
    const giveUpAt = Date.now() + ERASE_MS;
    const { erased, done } = await carryOutErasure(sql, org, sequence, () => stopping.aborted || Date.now() > giveUpAt);
    return { sequence: BigInt(sequence), erased: BigInt(erased), done };
  });

  const eraser = new Eraser(sql, () => stopping.aborted);
  service.every(INDEX_MS, "index records", () => indexDue(upkeep, background, stopping));
  service.every(ERASE_MS, "finish erasures", async () => {
    for (const [org, head] of Object.entries(await readHeads(sql))) await eraser.finish(org, Number(head));
  });
  if (days !== undefined) {
    service.every(HOUR_MS, "erase parameters past their retention", async () => {
      for (const org of Object.keys(await readHeads(sql))) await eraser.retain(org, days);
    });
  }
  return checkpointer;
}

/** One segment of each organisation in turn. One whose records are damaged holds up no other. */
async function indexDue(database: Database, worker: Worker, stopping: AbortSignal): Promise<void> {
  const failures = new Map<string, unknown>();
  while (!stopping.aborted) {
    const due = (await segmentsDue(database)).filter(({ org }) => !failures.has(org));
    if (due.length === 0) break;
    for (const { org, number } of due) {
      await worker.run("indexSegment", org, number).catch((error: unknown) => failures.set(org, error));
    }
  }
  if (failures.size > 0) throw new AggregateError(failures.values(), "a segment could not be indexed");
}

function keyMessage(key: PublicKey): MessageInitShape<typeof SigningKeySchema> {
  const { id, generation, endorsement } = key;
  return { id, publicKey: key.public_key, generation, endorsedBy: key.endorsed_by, endorsement };
}
