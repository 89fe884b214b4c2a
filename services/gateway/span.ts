import { SpanKind } from "@opentelemetry/api";
import type { FastifyReply, FastifyRequest } from "fastify";
import type { HttpBinding } from "#api/http";
import { startSpans, type Traces } from "#telemetry/tracing";

/**
 * For one route: starts the gateway's span, which ends with the response, and returns the parent for the services'
 * spans. The span names the route and never the path, which holds the caller's values.
 */
export function spanStarter({ verb, path }: HttpBinding): (request: FastifyRequest, reply: FastifyReply) => Traces {
  const name = `${verb} ${path}`;
  const options = { kind: SpanKind.SERVER, attributes: { "http.request.method": verb, "http.route": path } };
  return ({ headers: { traceparent } }, reply) => {
    const parents = typeof traceparent === "string" ? [traceparent] : [];
    const spans = startSpans(name, options, parents, true);
    if (spans.recording) {
      reply.raw.on("close", () => {
        const status = reply.statusCode;
        if (!reply.sent) spans.end("disconnected");
        else spans.end(status >= 500 ? String(status) : undefined, { "http.response.status_code": status });
      });
    }
    return spans.traces;
  };
}
