import { ApprovalService } from "#proto/approvals";
import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { createGroup, deleteGroup, getGroup, listGroups, updateGroup } from "./groups.ts";

export async function startApprovals(service: Service): Promise<void> {
  const { serve } = service;
  const { method } = ApprovalService;
  const database = await openDatabase(service);

  serve.public(method.createApprovalGroup, (spec, context) => createGroup(database, spec, context));
  serve.public(method.listApprovalGroups, (request, { caller }) => listGroups(database, caller.org, request));
  serve.public(method.getApprovalGroup, ({ id }, { caller }) => getGroup(database, caller.org, id));
  serve.public(method.updateApprovalGroup, (request, context) => updateGroup(database, request, context));
  serve.public(method.deleteApprovalGroup, ({ id }, context) => deleteGroup(database, id, context));
}
