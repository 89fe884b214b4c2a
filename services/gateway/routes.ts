import { type DescMethodUnary, toBinary } from "@bufbuild/protobuf";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { fillPath, type HttpBinding, httpBinding, PROTOBUF } from "#api/http";
import { type Query, readHttp, refuseUnknownQuery } from "#api/read-http";
import { publicMethods } from "#api/routes";
import { validate } from "#api/validate";
import { writeJson } from "#api/write-json";
import { decodeText } from "#bus/wire";
import { AccessService } from "#proto/access";
import { DecisionService } from "#proto/decision";
import type { Service } from "#runtime/service";
import { Admission, bodyOf } from "./admission.ts";
import { DecisionBatches } from "./decision-batches.ts";
import { sendJson } from "./problems.ts";
import type { Sessions } from "./session.ts";

type Handler = (request: FastifyRequest, reply: FastifyReply) => void | Promise<void>;

/** Serves every method that has a route. */
export function serveMethods(app: FastifyInstance, service: Service, sessions: Sessions): void {
  const admission = new Admission(app, service.authenticator, sessions);
  for (const { method, route } of publicMethods()) {
    const binding = httpBinding(method.input, route);
    app.route({
      method: binding.verb,
      url: fillPath(binding.path, (name) => `:${name}`),
      ...admission.hooksFor(route, binding),
      handler:
        method === DecisionService.method.decide ? decide(service) : call(service, method as DescMethodUnary, binding),
    });
  }
}

function decide({ bus }: Service): Handler {
  const batches = new DecisionBatches((actions) => bus.call(DecisionService.method.decideMany, actions));
  return (request, reply) => {
    refuseUnknownQuery(request.query as Query, []);
    batches.add(request.caller, bodyOf(request), request.traces[0], {
      answer: (status, json) => sendJson(reply, status, json),
      fail: (error) => void reply.send(error),
    });
  };
}

function call({ bus, authenticator }: Service, method: DescMethodUnary, binding: HttpBinding): Handler {
  return async (request, reply) => {
    const input = readHttp(method.input, binding, {
      path: request.params as Record<string, string>,
      query: request.query as Query,
      body: decodeText(bodyOf(request)),
    });
    // The service checks too, but protobuf would by then have replaced half a surrogate pair in silence.
    validate(method.input, input);
    const output = await bus.call(method, input, { caller: request.caller, traces: request.traces });
    if (method === AccessService.method.revokeKey) authenticator.forget();
    reply.header("cache-control", "no-store").header("x-content-type-options", "nosniff");
    if (request.headers.accept === PROTOBUF)
      reply.code(binding.status).type(PROTOBUF).send(toBinary(method.output, output));
    else sendJson(reply, binding.status, writeJson(method.output, output));
    await reply;
  };
}
