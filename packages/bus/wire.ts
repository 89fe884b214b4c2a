import { type DescMessage, fromBinary, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { type Msg, type MsgHdrs, MsgHdrsImpl, type Payload } from "@nats-io/transport-node";
import { fromFailure, toFailure } from "#api/failure";
import { readJson } from "#api/read-json";
import { writeJson } from "#api/write-json";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import { FailureSchema } from "#proto/common";

const ERROR = "Nats-Service-Error";
const ERROR_STATUS = "Nats-Service-Error-Code";
const NO_RESPONDERS = 503;
/** The header is a summary on one line; the body has all of it. */
const MAX_HEADER_LENGTH = 300;

export const CALLER = "Interlock-Caller";
export const BATCH_SIZE = "Interlock-Batch-Size";
/** Marks a message that is not the reply yet, and only says that the request is still being worked on. */
export const WORKING = "Interlock-Working";
export const TRACEPARENT = "traceparent";

export type Encoding = "protobuf" | "json";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Clients spell header names as they like, and nats.js compares them exactly. */
export function header(message: Msg, name: string): string | undefined {
  const all = message.headers;
  const key = all?.keys().find((candidate) => candidate.toLowerCase() === name.toLowerCase());
  return key === undefined ? undefined : all?.get(key);
}

export function encodingOf(message: Msg): Encoding {
  return header(message, "Content-Type")?.toLowerCase().startsWith("application/json") ? "json" : "protobuf";
}

export function decodeText(body: Uint8Array): string {
  try {
    return utf8.decode(body);
  } catch {
    throw new InterlockError("invalid", "the body: not valid UTF-8");
  }
}

/** Reads the body of a request from outside. */
export function decodeRequest<Desc extends DescMessage>(
  schema: Desc,
  body: Uint8Array,
  encoding: Encoding,
): MessageShape<Desc> {
  if (body.length > LIMITS.requestBytes) throw tooLarge("the body", body.length, LIMITS.requestBytes);
  if (encoding === "json") return readJson(schema, decodeText(body) || "{}");
  try {
    return fromBinary(schema, body);
  } catch {
    const hint = "to send JSON, set the header Content-Type: application/json";
    throw new InterlockError("invalid", `the body: not a protobuf ${schema.typeName} (${hint})`);
  }
}

export function encode<Desc extends DescMessage>(
  schema: Desc,
  message: MessageShape<Desc>,
  encoding: Encoding,
): Payload {
  return encoding === "json" ? writeJson(schema, message) : toBinary(schema, message);
}

interface ErrorReply {
  message: string;
  body: Payload;
  options: { headers: MsgHdrs };
}

/** A flood is refused in the same words each time. It must cost less than it arrives at, or it holds up everyone. */
const lastOverloaded: Partial<Record<Encoding, ErrorReply>> = {};

export function respondWithError(request: Msg, error: InterlockError, encoding: Encoding): void {
  const last = error.code === "overloaded" ? lastOverloaded[encoding] : undefined;
  const reply = last?.message === error.message ? last : errorReply(error, encoding);
  if (error.code === "overloaded") lastOverloaded[encoding] = reply;
  request.respond(reply.body, reply.options);
}

function errorReply(error: InterlockError, encoding: Encoding): ErrorReply {
  const failure = toFailure(error);
  const errorHeaders = new MsgHdrsImpl();
  errorHeaders.set(ERROR, `${failure.code}: ${failure.detail.slice(0, MAX_HEADER_LENGTH).replace(/[^ -~]+/g, " ")}`);
  errorHeaders.set(ERROR_STATUS, String(failure.status));
  // nats.js would encode the headers again for each reply.
  const encoded = errorHeaders.encode();
  errorHeaders.encode = () => encoded;
  return { message: error.message, body: encode(FailureSchema, failure, encoding), options: { headers: errorHeaders } };
}

/** Reads a protobuf reply, or throws the error that it carries. `from` names the one who was asked. */
export function decodeReply<Desc extends DescMessage>(schema: Desc, reply: Msg, from: string): MessageShape<Desc> {
  if (reply.headers?.code === NO_RESPONDERS) throw new InterlockError("unavailable", `${from} is not running`);
  if (reply.headers?.has(ERROR_STATUS)) throw fromFailure(fromBinary(FailureSchema, reply.data));
  return fromBinary(schema, reply.data);
}
