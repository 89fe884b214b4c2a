import { describeSession } from "#agents/describe";
import { InterlockError } from "#core/errors";
import { storedName } from "#engine/request";
import { liveSession, type Session, sessionKey } from "#engine/session";
import type { Ledger, Transaction } from "#journal/ledger";
import { AgentSessionService } from "#proto/agent_session";
import type { Service } from "#runtime/service";

const { getSession, clearSession } = AgentSessionService.method;

export function serveSessions(
  { serve }: Service,
  ledgerOf: (org: string) => Ledger,
  secretOf: (org: string) => string,
): void {
  for (const [method, act] of [
    [getSession, find],
    [clearSession, clear],
  ] as const) {
    serve.public(method, async (request, context) => {
      const { org } = context.caller;
      const id = storedName(request.id, secretOf(org));
      return describeSession(id, await ledgerOf(org).transact(context, (transaction) => act(transaction, id)));
    });
  }
}

function find(transaction: Transaction, id: string): Session {
  const session = liveSession(transaction, id, transaction.now);
  if (session === undefined) throw new InterlockError("not_found", "there is no live session with that id");
  return session;
}

function clear(transaction: Transaction, id: string): Session {
  const session = find(transaction, id);
  const { dataClasses, untrusted, injection } = session;
  transaction.set(sessionKey(id), undefined);
  const data = { data_classes: [...dataClasses], untrusted, injection };
  transaction.record({ type: "session.cleared", session_id: id, data });
  return session;
}
