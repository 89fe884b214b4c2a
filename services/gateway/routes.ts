import { type DescMethodUnary, toBinary } from "@bufbuild/protobuf";
import type { FastifyInstance, FastifyReply, FastifyRequest, onRequestHookHandler } from "fastify";
import { fillPath, type HttpBinding, httpBinding, PROTOBUF } from "#api/http";
import { type Query, readHttp, refuseUnknownQuery } from "#api/read-http";
import { authorize, publicMethods } from "#api/routes";
import { validate } from "#api/validate";
import { writeJson } from "#api/write-json";
import { decodeText } from "#bus/wire";
import { bearerKey } from "#core/keys";
import { AccessService } from "#proto/access";
import type { Caller } from "#proto/common";
import { DecisionService } from "#proto/decision";
import type { Route } from "#proto/options";
import type { Service } from "#runtime/service";
import { DecisionBatches } from "./decision-batches.ts";
import { sendJson } from "./problems.ts";
import type { Sessions } from "./session.ts";
import { startRequestSpan } from "./span.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set, and checked against the route's roles, before the body is read. */
    caller: Caller;
    traces: readonly string[];
  }
}

type Handler = (request: FastifyRequest, reply: FastifyReply) => void | Promise<void>;

const NO_BODY = new Uint8Array();

/** Serves every method that has a route. */
export function serveMethods(app: FastifyInstance, service: Service, sessions: Sessions): void {
  app.decorateRequest("caller");
  app.decorateRequest("traces");
  for (const { method, route } of publicMethods()) {
    const binding = httpBinding(method.input, route);
    app.route({
      method: binding.verb,
      url: fillPath(binding.path, (name) => `:${name}`),
      onRequest: admit(service, sessions, route, binding),
      handler:
        method === DecisionService.method.decide ? decide(service) : call(service, method as DescMethodUnary, binding),
    });
  }
}

export function bodyOf(request: FastifyRequest): Uint8Array {
  return (request.body as Uint8Array | undefined) ?? NO_BODY;
}

/** Runs before the body is read, so that nobody without a key can make the gateway hold one. */
function admit(
  { authenticator }: Service,
  sessions: Sessions,
  route: Route,
  binding: HttpBinding,
): onRequestHookHandler {
  return (request, reply, done) => {
    request.traces = startRequestSpan(binding, request, reply);
    const accept = (caller: Caller): void => {
      authorize(caller, route);
      request.caller = caller;
    };
    const { authorization } = request.headers;
    const found = authenticator.authenticate(
      authorization === undefined ? sessions.keyOf(request) : bearerKey(authorization),
    );
    if (found instanceof Promise) {
      found.then(accept).then(() => done(), done);
    } else {
      accept(found);
      done();
    }
  };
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
