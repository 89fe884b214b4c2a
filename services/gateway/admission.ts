import type { FastifyInstance, FastifyReply, FastifyRequest, RouteShorthandOptions } from "fastify";
import type { HttpBinding } from "#api/http";
import { authorize } from "#api/routes";
import type { Authenticator } from "#bus/authenticator";
import { tooLarge } from "#core/errors";
import { bearerKey } from "#core/keys";
import { LIMITS } from "#core/limits";
import type { Caller } from "#proto/common";
import type { Route } from "#proto/options";
import type { Traces } from "#telemetry/tracing";
import { Backlog } from "./backlog.ts";
import type { Sessions } from "./session.ts";
import { spanStarter } from "./span.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Already checked against the route's roles. */
    caller: Caller;
    traces: Traces;
  }
}

const NO_BODY = new Uint8Array();

export function bodyOf(request: FastifyRequest): Uint8Array {
  return (request.body as Uint8Array | undefined) ?? NO_BODY;
}

/** Checks the key, the role and the size before the body is read, so that a refused request costs no memory. */
export class Admission {
  readonly #authenticator: Authenticator;
  readonly #sessions: Sessions;
  readonly #backlog = new Backlog();

  constructor(app: FastifyInstance, authenticator: Authenticator, sessions: Sessions) {
    this.#authenticator = authenticator;
    this.#sessions = sessions;
    app.decorateRequest("caller");
    app.decorateRequest("traces");
  }

  hooksFor(route: Route, binding: HttpBinding): Pick<RouteShorthandOptions, "onRequest" | "preHandler"> {
    const startSpan = spanStarter(binding);
    return {
      onRequest: (request, reply, done) => {
        request.traces = startSpan(request, reply);
        const accept = (caller: Caller): void => {
          authorize(caller, route);
          request.caller = caller;
          this.#reserve(request, reply, Number(request.headers["content-length"] ?? 0));
        };
        const { authorization } = request.headers;
        const key = authorization === undefined ? this.#sessions.keyOf(request) : bearerKey(authorization);
        const found = this.#authenticator.authenticate(key);
        if (found instanceof Promise) {
          found.then(accept).then(() => done(), done);
        } else {
          accept(found);
          done();
        }
      },
      // The size of a chunked body is known only now.
      preHandler: (request, reply, done) => {
        if (request.headers["content-length"] === undefined) this.#reserve(request, reply, bodyOf(request).length);
        done();
      },
    };
  }

  #reserve({ caller }: FastifyRequest, { raw: response }: FastifyReply, bytes: number): void {
    if (bytes > LIMITS.requestBytes) throw tooLarge("the body", bytes, LIMITS.requestBytes);
    // A client that left while its key was being checked has had its `close` already.
    if (bytes > 0 && !response.destroyed) response.on("close", this.#backlog.reserve(caller.org, bytes));
  }
}
