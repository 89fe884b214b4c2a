import { type DescMethod, type DescService, getOption } from "@bufbuild/protobuf";
import { owner } from "#proto/options";

export const SERVICE_NAMES = [
  "decision",
  "firewall",
  "risk",
  "approvals",
  "journal",
  "registry",
  "policy",
  "gateway",
] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export const EVENT_STREAM = "INTERLOCK_EVENTS";
/** The one public subject with no HTTP route, since the gateway gathers requests by itself. */
export const DECIDE_BATCH = "decide-batch";
export const RULES_CHANGED = "interlock.changed.rules";

/** The subjects of the contract. `org` is a name or `*`. */
export function publicSubject(org: string, rest: string): string {
  return `interlock.v1.${org}.${rest}`;
}

export function orgOfPublicSubject(subject: string): string {
  return subject.split(".", 3)[2] ?? "";
}

/** `all` has every record. `notable` repeats the few that the services act on, so that they need not read the rest. */
export function eventSubject(org: string, kind: "all" | "notable" | "*"): string {
  return `interlock.events.${org}.${kind}`;
}

export function ownerOf(service: DescService): ServiceName {
  return getOption(service, owner) as ServiceName;
}

export function internalPrefix(service: ServiceName): string {
  return `interlock.internal.${service}`;
}

export function methodSubject(method: DescMethod): string {
  return `${internalPrefix(ownerOf(method.parent))}.${method.name}`;
}

export function serviceInbox(service: ServiceName | "*"): string {
  return `_SERVICE.${service}`;
}

export const CLIENT_INBOXES = "_INBOX";

export function clientInbox(org: string, keyId: string): string {
  return `${CLIENT_INBOXES}.${org}.${keyId}`;
}

/** NATS does not check reply subjects: a client could name an internal one there and have us publish to it. */
export function isInboxOf(org: string, reply: string | undefined): reply is string {
  return reply?.startsWith(clientInbox(org, "")) ?? false;
}
