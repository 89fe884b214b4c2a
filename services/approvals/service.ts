import { keyGrant } from "#bus/access";
import { publicSubject } from "#bus/subjects";
import { ledgers } from "#journal/ledger";
import { ApprovalService } from "#proto/approvals";
import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { startAnnouncing } from "./announcer.ts";
import { Desk } from "./desk.ts";
import { watchApprovals } from "./gauges.ts";
import { createGroup, deleteGroup, getGroup, listGroups, updateGroup } from "./groups.ts";
import { listApprovals } from "./list.ts";
import { sweep } from "./sweep.ts";
import { Waiters } from "./waiters.ts";

const SWEEP_MS = 200;
const CONNECTIONS = 6;
/** Announcing has connections of its own, since it holds one while it waits for NATS or for another replica. */
const ANNOUNCING_CONNECTIONS = 2;

export async function startApprovals(service: Service): Promise<void> {
  const { serve } = service;
  const { method } = ApprovalService;
  const database = await openDatabase(service, CONNECTIONS);
  const ledgerOf = ledgers(service.bus);
  const waiters = new Waiters(service);
  const desk = new Desk(database, ledgerOf, waiters);
  await startAnnouncing(service, await openDatabase(service, ANNOUNCING_CONNECTIONS), waiters);
  watchApprovals(database);
  service.every(SWEEP_MS, "expire and escalate approvals", () => sweep(database, ledgerOf, service.stopping));

  serve.public(method.listApprovals, (request, { caller }) => listApprovals(database, request, caller));
  serve.public(method.getApproval, (request, { caller }) => desk.get(request, caller));
  serve.public(method.answerApproval, (request, context) => desk.answer(request, context));
  serve.public(method.withdrawApproval, (request, context) => desk.withdraw(request, context));
  serve.public(method.getApprovalSubjects, (_, { caller }) => {
    const pending = publicSubject(caller.org, "approvals.pending.");
    return { subjects: keyGrant(caller)?.subscribe.filter((subject) => subject.startsWith(pending)) };
  });

  serve.public(method.createApprovalGroup, (spec, context) => createGroup(database, spec, context));
  serve.public(method.listApprovalGroups, (request, { caller }) => listGroups(database, caller.org, request));
  serve.public(method.getApprovalGroup, ({ id }, { caller }) => getGroup(database, caller.org, id));
  serve.public(method.updateApprovalGroup, (request, context) => updateGroup(database, request, context));
  serve.public(method.deleteApprovalGroup, ({ id }, context) => deleteGroup(database, id, context));
}
