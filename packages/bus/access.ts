import type { DescMethod } from "@bufbuild/protobuf";
import { mayCall, publicMethods } from "#api/routes";
import { AccessService } from "#proto/access";
import type { Caller } from "#proto/common";
import { ChargeService } from "#proto/cost";
import { DecisionService } from "#proto/decision";
import { FirewallService } from "#proto/firewall";
import { JournalService } from "#proto/journal";
import { RiskService } from "#proto/risk";
import { SnapshotService } from "#proto/snapshot";
import {
  CLIENT_INBOXES,
  clientInbox,
  DECIDE_BATCH,
  EVENT_STREAM,
  eventSubject,
  internalPrefix,
  methodSubject,
  ownerOf,
  publicSubject,
  RULES_CHANGED,
  serviceInbox,
  type ServiceName,
} from "./subjects.ts";

/** The subjects that one NATS user may use. An empty list allows none. */
export interface Grant {
  publish: string[];
  subscribe: string[];
}

const DISCOVERY = "$SRV.>";
const { commit, readEvents, getHeads } = JournalService.method;
const { authenticate } = AccessService.method;

const FOLLOW_EVENTS = [
  readEvents,
  getHeads,
  `$JS.API.STREAM.INFO.${EVENT_STREAM}`,
  `$JS.API.CONSUMER.*.${EVENT_STREAM}.>`,
  `$JS.API.CONSUMER.MSG.NEXT.${EVENT_STREAM}.*`,
];

/** What each service sends, besides its replies. */
const SENDS: Record<ServiceName, (DescMethod | string)[]> = {
  decision: [
    FirewallService.method.scanBatch,
    RiskService.method.getConduct,
    ChargeService.method.findCharges,
    SnapshotService.method.getChanges,
    commit,
  ],
  firewall: [],
  risk: FOLLOW_EVENTS,
  approvals: [
    ...FOLLOW_EVENTS,
    commit,
    authenticate,
    publicSubject("*", "approvals.pending.*"),
    publicSubject("*", "approvals.resolved.*"),
  ],
  journal: [
    commit,
    eventSubject("*", "*"),
    `$JS.API.STREAM.*.${EVENT_STREAM}`,
    publicSubject("*", "journal.checkpoints"),
  ],
  registry: [...FOLLOW_EVENTS, commit, RiskService.method.explainConduct, publicSubject("*", "agents.*")],
  policy: [commit, RULES_CHANGED],
  gateway: [
    authenticate,
    AccessService.method.redeemSignInCode,
    DecisionService.method.decideMany,
    FirewallService.method.scanBatch,
    getHeads,
    ...publicMethods().map(({ method }) => method),
  ],
};

export function serviceGrant(name: ServiceName): Grant {
  const served = publicMethods().filter(({ method, route }) => route.subject !== "" && ownerOf(method.parent) === name);
  return {
    publish: [
      ...SENDS[name].map((sent) => (typeof sent === "string" ? sent : methodSubject(sent))),
      `${serviceInbox("*")}.>`,
      `${CLIENT_INBOXES}.>`,
    ],
    subscribe: [
      `${internalPrefix(name)}.*`,
      `${serviceInbox(name)}.>`,
      DISCOVERY,
      ...served.map(({ route }) => publicSubject("*", route.subject)),
      ...(name === "decision" ? [RULES_CHANGED, publicSubject("*", DECIDE_BATCH)] : []),
    ],
  };
}

/** What a key may use on NATS. Undefined for an `agent` key, which is for HTTP only: a subject cannot hold it to one agent. */
export function keyGrant({ org, keyId, role, groups }: Caller): Grant | undefined {
  if (role === "agent") return undefined;
  const requests = publicMethods().filter(({ route }) => route.subject !== "" && mayCall(role, route));
  const subjects = requests.flatMap(({ method, route }) =>
    method === DecisionService.method.decide ? [route.subject, DECIDE_BATCH] : route.subject,
  );
  const pending = (groups.length > 0 ? groups : ["*"]).map((group) => `approvals.pending.${group}`);
  const announcements: Record<string, string[]> = {
    admin: [...pending, "approvals.resolved.*", "agents.*", "journal.checkpoints"],
    platform: ["approvals.resolved.*", "agents.*"],
    approver: [...pending, "approvals.resolved.*"],
    viewer: ["agents.*", "journal.checkpoints"],
  };
  return {
    publish: [DISCOVERY, ...subjects.map((rest) => publicSubject(org, rest))],
    subscribe: [`${clientInbox(org, keyId)}.>`, ...(announcements[role] ?? []).map((rest) => publicSubject(org, rest))],
  };
}
