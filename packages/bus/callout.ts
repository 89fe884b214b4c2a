import type { Grant } from "./access.ts";

/** The NATS account of the services and of every key. */
export const ACCOUNT = "INTERLOCK";

/** The registry's second login. It is in the system account, where connections can be listed and ended. */
export const CALLOUT_USER = "callout";
export const CALLOUT_INBOX = "_CALLOUT";

export const AUTHORIZE = "$SYS.REQ.USER.AUTH";
export const LIST_CONNECTIONS = "$SYS.REQ.SERVER.PING.CONNZ";

export function kickSubject(serverId: string): string {
  return `$SYS.REQ.SERVER.${serverId}.KICK`;
}

export const CALLOUT_GRANT: Grant = {
  publish: [LIST_CONNECTIONS, kickSubject("*"), "$SYS._INBOX.>"],
  subscribe: [AUTHORIZE, `${CALLOUT_INBOX}.>`],
};
