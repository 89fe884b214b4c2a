import type { Msg } from "@nats-io/transport-node";
import { toFailure } from "#api/failure";
import { writeJson } from "#api/write-json";
import { platformOf } from "#bus/server";
import { methodSubject } from "#bus/subjects";
import { decodeRequest, encode, type Encoding, encodingOf, header, respondWithError, TRACEPARENT } from "#bus/wire";
import { ERROR_CODES, InterlockError } from "#core/errors";
import { admit, type Request } from "#engine/request";
import { type Caller, FailureSchema } from "#proto/common";
import { type Action, ActionSchema, type Decision, DecisionSchema, DecisionService } from "#proto/decision";
import type { Explanation, JsonActions } from "#proto/decision";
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

  serve.internal(decideMany, (actions) => answerAll(actions, submit));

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

function answerAll(
  actions: JsonActions,
  submit: (arrival: Arrival) => void,
): Promise<{ statuses: number[]; bodies: string[] }> {
  const answers = { statuses: actions.bodies.map(() => 0), bodies: actions.bodies.map(() => "") };
  let owed = actions.bodies.length;
  return new Promise((resolve) => {
    if (owed === 0) resolve(answers);
    for (const [index, body] of actions.bodies.entries()) {
      const caller = actions.callers[actions.callerIndexes[index] ?? -1];
      if (caller === undefined) throw new Error("an action came without its caller");
      submit({
        caller,
        subject: DECIDE_MANY,
        bytes: body.length,
        traceparent: actions.traceparents[index],
        entry: false,
        explains: false,
        read: () => decodeRequest(ActionSchema, body, "json"),
        reply: (result) => {
          const failed = result instanceof InterlockError;
          answers.statuses[index] = failed ? ERROR_CODES[result.code].status : 200;
          answers.bodies[index] = failed
            ? writeJson(FailureSchema, toFailure(result))
            : writeJson(DecisionSchema, result as Decision);
          if (--owed === 0) resolve(answers);
        },
      });
    }
  });
}
