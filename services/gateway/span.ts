import type { FastifyReply, FastifyRequest } from "fastify";
import type { HttpBinding } from "#api/http";
import { startMessageSpans, type Traces } from "#telemetry/tracing";

const TRACEPARENT_LENGTH = 55;

/** Starts the gateway's span, which ends with the response, and returns the parent for the services' spans. */
export function startRequestSpan({ verb, path }: HttpBinding, request: FastifyRequest, reply: FastifyReply): Traces {
  const { traceparent } = request.headers;
  const parents = typeof traceparent === "string" && traceparent.length === TRACEPARENT_LENGTH ? [traceparent] : [];
  const spans = startMessageSpans(`${verb} ${path}`, parents, true);
  if (spans.traces.length > 0) {
    reply.raw.once("close", () => {
      const status = reply.statusCode;
      spans.end(status >= 500 ? String(status) : undefined, { "http.response.status_code": status });
    });
  }
  return spans.traces;
}
