import { fromBinary } from "@bufbuild/protobuf";
import type { NatsConnection } from "@nats-io/transport-node";
import { InterlockError } from "#core/errors";
import { ApprovalSchema } from "#proto/approvals";
import type { Approval } from "#proto/plain";
import type { Interlock } from "./client.ts";
import { throughOutages } from "./outage.ts";

/** How often the list is read: HTTP has nothing else, and on NATS it finds a change in who is asked. */
const POLL_MS = { http: 1000, nats: 30_000 } as const;
/** Past this backlog, announcements are dropped and the list is read instead. */
const MAX_ANNOUNCED = 10_000;

export interface PendingOptions {
  /** Ends the loop, as closing the client does. */
  signal?: AbortSignal | undefined;
}

/** What is to be read next. An announcement is only a hint: the read says whether this key is still asked. */
class Agenda {
  announced = new Set<string>();
  /** When the list is next to be read. */
  listAt = 0;
  wake: () => void = () => {};

  announce(id: string): void {
    if (this.announced.size < MAX_ANNOUNCED) this.announced.add(id);
    else this.listAt = 0;
    this.wake();
  }

  /** Later ones wait for the next call, so that a steady stream of them cannot keep the list from being read. */
  takeAnnounced(): Set<string> {
    const taken = this.announced;
    this.announced = new Set();
    return taken;
  }

  async idle(): Promise<void> {
    const timer = setTimeout(() => this.wake(), this.listAt - Date.now());
    await new Promise<void>((resolve) => (this.wake = resolve));
    clearTimeout(timer);
  }
}

/**
 * Gives each approval that is pending for this key, with its whole parameters, and gives it again after an answer that
 * leaves it pending and after an escalation. It starts with those already pending, and catches up after any outage.
 */
export async function* pendingApprovals(
  interlock: Interlock,
  options: PendingOptions = {},
): AsyncGenerator<Approval, void> {
  const { api, nats, closing } = interlock;
  const done = new AbortController();
  const { signal } = done;
  const agenda = new Agenda();
  signal.addEventListener("abort", () => agenda.wake());
  for (const ending of [closing, options.signal]) {
    if (ending?.aborted) return;
    ending?.addEventListener("abort", () => done.abort(), { signal });
  }

  const patiently = <Value>(read: () => Promise<Value>): Promise<Value> =>
    throughOutages(interlock, read, Infinity, signal);
  const readWhole = (id: string): Promise<Approval | undefined> =>
    patiently(() => api.getApproval({ id }, { signal })).catch(unlessHidden);
  let given = new Map<string, string>();
  const isNews = (approval: Approval | undefined): approval is Approval =>
    approval?.state === "pending" && given.get(approval.id) !== progressOf(approval);

  async function* candidates(): AsyncGenerator<Approval | undefined, void> {
    for (const id of agenda.takeAnnounced()) yield readWhole(id);
    if (Date.now() < agenda.listAt) return;
    agenda.listAt = Infinity;
    const pending = new Set<string>();
    for (let after: string | undefined, more = true; more;) {
      const page = await patiently(() => api.listApprovals({ state: "pending", after }, { signal }));
      const listedAt = Date.now();
      for (const approval of page.data) {
        pending.add((after = approval.id));
        // A slow reader, such as a person, is not handed what was settled in the meantime.
        const usable = approval.params !== undefined && Date.now() - listedAt < POLL_MS.http;
        if (isNews(approval)) yield usable ? approval : readWhole(approval.id);
      }
      more = page.hasMore;
    }
    given = new Map([...given].filter(([id]) => pending.has(id)));
    agenda.listAt = Math.min(agenda.listAt, Date.now() + POLL_MS[nats === undefined ? "http" : "nats"]);
  }

  try {
    if (nats !== undefined) {
      const { subjects } = await patiently(() => api.getApprovalSubjects({}, { signal }));
      listen(nats.connection, subjects, agenda, signal);
    }
    while (!signal.aborted) {
      for await (const approval of candidates()) {
        if (signal.aborted) return;
        if (!isNews(approval)) continue;
        given.set(approval.id, progressOf(approval));
        yield approval;
      }
      if (agenda.announced.size === 0 && !signal.aborted) await agenda.idle();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    done.abort();
  }
}

/** The list is asked for on the same connection, so the subscriptions are in place before it is read. */
function listen(connection: NatsConnection, subjects: readonly string[], agenda: Agenda, until: AbortSignal): void {
  for (const subject of subjects) {
    const subscription = connection.subscribe(subject, {
      callback: (error, message) => {
        if (error !== null) return;
        const { id, state } = fromBinary(ApprovalSchema, message.data);
        if (state === "pending") agenda.announce(id);
      },
    });
    until.addEventListener("abort", () => subscription.unsubscribe());
  }
  void (async () => {
    for await (const { type } of connection.status()) {
      if (until.aborted) return;
      if (type !== "reconnect") continue;
      agenda.listAt = 0;
      agenda.wake();
    }
  })();
}

/** Changes with each answer, and when more people are asked. */
function progressOf({ groups }: Approval): string {
  return groups.map(({ answers, audience }) => `${answers.length} ${audience}`).join();
}

/** A person's key hears of every group's approvals, and may read only those that ask that person. */
function unlessHidden(error: unknown): undefined {
  if (!(error instanceof InterlockError && error.code === "not_found")) throw error;
}
