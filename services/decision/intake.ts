import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Msg } from "@nats-io/transport-node";
import { toFailure } from "#api/failure";
import { writeJson } from "#api/write-json";
import { platformOf } from "#bus/server";
import { DECIDE_BATCH, methodSubject } from "#bus/subjects";
import { decodeRequest, encode, type Encoding, encodingOf, header, respondWithError, TRACEPARENT } from "#bus/wire";
import { ERROR_CODES, InterlockError, toInterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { admit, type Request } from "#engine/request";
import { type Caller, FailureSchema } from "#proto/common";
import { type Action, ActionSchema, type Decision, DecisionSchema, DecisionService } from "#proto/decision";
import { ActionsSchema, type Explanation, type OutcomeSchema, OutcomesSchema } from "#proto/decision";
import type { Service } from "#runtime/service";
import { startMessageSpans } from "#telemetry/tracing";
import type { Result } from "./job.ts";
import type { Lanes } from "./lanes.ts";
import { Observer } from "./observe.ts";

const { decideMany, explain } = DecisionService.method;
const DECIDE_MANY = methodSubject(decideMany);

interface Arrival {
  caller: Caller;
  subject: string;
  bytes: number;
  traceparent: string | undefined;
  /** It has not passed the gateway, which samples what it takes in. */
  entry: boolean;
  explains: boolean;
  read: () => Action;
  reply: (result: Result) => void;
}

/** The ways in: a platform on NATS, and the gateway. `secretOf` gives the key of an organisation's digests. */
export function serveDecisions(service: Service, lanes: Lanes, secretOf: (org: string) => string): void {
  const { serve, log } = service;
  const observer = new Observer(service);
  const submit = ({ caller, subject, bytes, traceparent, entry, explains, read, reply }: Arrival): void => {
    const spans = startMessageSpans(subject, traceparent === undefined ? [] : [traceparent], entry);
    const clock = observer.clock();
    let request: Request | undefined;
    lanes.of(caller.org).add({
      bytes,
      arrivedAt: Date.now(),
      traces: spans.traces,
      explains,
      admit: () => (request = admit(read(), caller, secretOf(caller.org))),
      finish: (result) => {
        observer.finished(caller.org, spans, clock, request, result);
        try {
          reply(result);
        } catch (cause) {
          log.error({ err: cause }, "could not reply");
        }
      },
    });
  };

  serve.listenToClients("decide", (org, message) => {
    const encoding = encodingOf(message);
    submit({
      caller: platformOf(org),
      subject: message.subject,
      bytes: message.data.length,
      traceparent: header(message, TRACEPARENT),
      entry: true,
      explains: false,
      read: () => decodeRequest(ActionSchema, message.data, encoding),
      reply: (result) => respond(message, result, encoding),
    });
  });

  const decideBatch = async (org: string, message: Msg): Promise<void> => {
    const encoding = encodingOf(message);
    try {
      const { actions, traceparents } = decodeRequest(ActionsSchema, message.data, encoding);
      if (actions.length > LIMITS.actionsPerBatch)
        throw tooLarge("the batch", actions.length, LIMITS.actionsPerBatch, "actions");
      const [caller, subject] = [platformOf(org), message.subject];
      const share = message.data.length / actions.length;
      const results = await submitAll(actions, (action, index, reply) => {
        const bytes = Math.max(Math.ceil(share), action.params?.length ?? 0);
        submit({
          caller,
          subject,
          bytes,
          traceparent: traceparents[index],
          entry: true,
          explains: false,
          read: () => action,
          reply,
        });
      });
      message.respond(encode(OutcomesSchema, create(OutcomesSchema, { outcomes: results.map(toOutcome) }), encoding));
    } catch (error) {
      respondWithError(message, toInterlockError(error), encoding);
    }
  };
  serve.listenToClients(DECIDE_BATCH, (org, message) => {
    decideBatch(org, message).catch((error: unknown) => log.error({ err: error }, "could not reply"));
  });

  serve.internal(decideMany, async ({ bodies, callers, callerIndexes, traceparents }) => {
    const results = await submitAll(bodies, (body, index, reply) => {
      const caller = callers[callerIndexes[index] ?? -1];
      if (caller === undefined) throw new Error("an action came without its caller");
      const read = (): Action => decodeRequest(ActionSchema, body, "json");
      submit({
        caller,
        subject: DECIDE_MANY,
        bytes: body.length,
        traceparent: traceparents[index],
        entry: false,
        explains: false,
        read,
        reply,
      });
    });
    return {
      statuses: results.map((result) => (result instanceof InterlockError ? ERROR_CODES[result.code].status : 200)),
      bodies: results.map(toJson),
    };
  });

  serve.public(
    explain,
    (action, { caller, traces }) =>
      new Promise<Explanation>((resolve, reject) => {
        submit({
          caller,
          subject: methodSubject(explain),
          bytes: action.params?.length ?? 0,
          traceparent: traces[0],
          entry: false,
          explains: true,
          read: () => action,
          reply: (result) => (result instanceof InterlockError ? reject(result) : resolve(result as Explanation)),
        });
      }),
  );
}

function respond(message: Msg, result: Result, encoding: Encoding): void {
  if (result instanceof InterlockError) respondWithError(message, result, encoding);
  else message.respond(encode(DecisionSchema, result as Decision, encoding));
}

/** Submits the actions of one request, and resolves once each has its result. */
function submitAll<Item>(
  items: readonly Item[],
  submit: (item: Item, index: number, reply: Arrival["reply"]) => void,
): Promise<Result[]> {
  const results: Result[] = [];
  let owed = items.length;
  return new Promise((resolve) => {
    if (owed === 0) resolve(results);
    items.forEach((item, index) => {
      submit(item, index, (result) => {
        results[index] = result;
        if (--owed === 0) resolve(results);
      });
    });
  });
}

function toOutcome(result: Result): MessageInitShape<typeof OutcomeSchema> {
  return result instanceof InterlockError ? { failure: toFailure(result) } : { decision: result as Decision };
}

function toJson(result: Result): string {
  return result instanceof InterlockError
    ? writeJson(FailureSchema, toFailure(result))
    : writeJson(DecisionSchema, result as Decision);
}
