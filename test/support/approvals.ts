import { fromBinary } from "@bufbuild/protobuf";
import type { NatsConnection } from "@nats-io/transport-node";
import { publicSubject } from "#bus/subjects";
import { type Approval, ApprovalSchema } from "#proto/approvals";
import type { Client } from "./client.ts";
import type { Answer } from "./http.ts";
import { until } from "./wait.ts";

export const REFUND = {
  agent: { name: "support-bot", owner: "owner@example.org" },
  tool: { name: "refund" },
  params: { order: "B-7", amount: 600 },
};

function idOf({ status, text, body }: Answer): string {
  if (status !== 201) throw new Error(`expected 201, got ${status}: ${text}`);
  return (body as { id: string }).id;
}

export async function addGroup(admin: Client, group: object): Promise<string> {
  return idOf(await admin.post("/v1/approval-groups", { name: crypto.randomUUID(), ...group }));
}

/** A rule that holds every `refund`, unless `rule` says otherwise. */
export async function addHoldingRule(admin: Client, rule: object = {}): Promise<string> {
  const usual = { name: "Refunds need approval", condition: 'tool.name == "refund"', verdict: "require_approval" };
  return idOf(await admin.post("/v1/rules", { ...usual, ...rule }));
}

/** Sends an action that must be held, and gives the approval's id. */
export async function hold(client: Client, action: object = {}): Promise<string> {
  const decided = await client.post("/v1/decisions", { ...REFUND, ...action });
  const id = (decided.body as { approval?: { id: string } }).approval?.id;
  if (id === undefined) throw new Error(`the action was not held: ${decided.text}`);
  return id;
}

export function answer(client: Client, id: string, body: object = {}): Promise<Answer> {
  return client.post(`/v1/approvals/${id}/answer`, { answer: "approve", ...body });
}

export async function pendingIds(client: Client, query: string = ""): Promise<string[]> {
  const listed = await client.get(`/v1/approvals?state=pending${query}`);
  return (listed.body as { data: { id: string }[] }).data.map(({ id }) => id);
}

/** Waits until an approval is pending, and gives its id. */
export function nextPending(client: Client): Promise<string> {
  return until(async () => (await pendingIds(client))[0]);
}

/** Gathers what is announced on `interlock.v1.ORG.approvals.` followed by `rest`. */
export async function announcements(nats: NatsConnection, org: string, rest: string): Promise<Approval[]> {
  const heard: Approval[] = [];
  nats.subscribe(publicSubject(org, `approvals.${rest}`), {
    callback: (error, message) => {
      if (error === null) heard.push(fromBinary(ApprovalSchema, message.data));
    },
  });
  await nats.flush();
  return heard;
}
