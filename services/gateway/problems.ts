import type { Socket } from "node:net";
import type { FastifyError, FastifyInstance, FastifyReply } from "fastify";
import { toFailure } from "#api/failure";
import { PROBLEM_JSON } from "#api/http";
import { writeJson } from "#api/write-json";
import { ERROR_CODES, InterlockError, toInterlockError } from "#core/errors";
import { FailureSchema } from "#proto/common";
import type { Log } from "#telemetry/log";
import { traceFieldsOf } from "#telemetry/tracing";

const JSON_TYPE = "application/json; charset=utf-8";

/** Our words for the errors of Fastify and Node, whose own messages quote the request. */
const MALFORMED: Record<string, string> = {
  FST_ERR_BAD_URL: "the path has a broken percent escape",
  FST_ERR_CTP_INVALID_CONTENT_LENGTH: "the body is not as long as Content-Length says",
  HPE_HEADER_OVERFLOW: "the path and the headers are too long",
  ERR_HTTP_REQUEST_TIMEOUT: "the request did not arrive in time",
};

/** Makes every error an RFC 9457 problem. */
export function answerErrors(app: FastifyInstance, log: Log): void {
  app.setNotFoundHandler((_request, reply) => {
    sendProblem(reply, new InterlockError("not_found", "no route has this method and path; see /openapi.json"));
  });
  app.setErrorHandler((thrown, request, reply) => {
    if (!(thrown instanceof InterlockError) && translate(thrown).code === "internal") {
      log.error(
        { ...traceFieldsOf(request.traces ?? []), err: thrown, route: request.routeOptions.url },
        "a request failed",
      );
    }
    // Closing on a client that is still sending resets the connection, and the client may never read the answer.
    reply.removeHeader("connection");
    sendProblem(reply, thrown);
  });
}

export function sendProblem(reply: FastifyReply, thrown: unknown): void {
  const failure = toFailure(translate(thrown, reply.request.routeOptions.bodyLimit));
  sendJson(reply, failure.status, writeJson(FailureSchema, failure));
}

/** Sends JSON text, which is a problem if the status says so. */
export function sendJson(reply: FastifyReply, status: number, text: string): void {
  if (status === ERROR_CODES.unauthenticated.status) reply.header("www-authenticate", "Bearer");
  if (status === ERROR_CODES.overloaded.status || status === ERROR_CODES.unavailable.status) {
    reply.header("retry-after", "1");
  }
  reply.code(status).header("content-type", status < 400 ? JSON_TYPE : PROBLEM_JSON);
  reply.send(text);
}

/** For what is not HTTP at all, and so reaches no route. */
export function answerBrokenRequest(error: Error & { code?: string }, socket: Socket): void {
  if (socket.writable) {
    const body = writeJson(FailureSchema, toFailure(malformed(error.code)));
    const head = `Content-Type: ${PROBLEM_JSON}\r\nContent-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
    socket.write(`HTTP/1.1 400 Bad Request\r\n${head}\r\n\r\n${body}`);
  }
  socket.destroy();
}

function translate(thrown: unknown, bodyLimit?: number): InterlockError {
  const { code, statusCode = 500 } = thrown as Partial<FastifyError>;
  if (statusCode === ERROR_CODES.too_large.status) {
    return new InterlockError("too_large", `the body: over the limit of ${bodyLimit} bytes`);
  }
  return statusCode < 500 ? malformed(code) : toInterlockError(thrown);
}

function malformed(code: string = ""): InterlockError {
  return new InterlockError("invalid", MALFORMED[code] ?? "not a well-formed HTTP request");
}
