import { create, type DescMessage, type DescMethod, type DescMethodUnary, fromBinary } from "@bufbuild/protobuf";
import type { MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { fromFailure } from "#api/failure";
import { httpBinding, PROBLEM_JSON, PROTOBUF } from "#api/http";
import { readJson, RESPONSE } from "#api/read-json";
import { routeOf } from "#api/routes";
import { writeHttp } from "#api/write-http";
import { InterlockError } from "#core/errors";
import { FailureSchema } from "#proto/common";
import type { Route } from "#proto/options";

export function publicRoute(method: DescMethod): Route {
  const route = routeOf(method);
  if (route === undefined) throw new InterlockError("invalid", `${method.name} is not a public method`);
  return route;
}

/** Calls the HTTP API with the session's cookie. JSON fields arrive as text, so parameters keep their exact spelling. */
export async function call<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In>,
  signal?: AbortSignal,
): Promise<MessageShape<Out>> {
  const route = publicRoute(method);
  const binding = httpBinding(method.input, route);
  const { path, body } = writeHttp(method.input, binding, create(method.input, request));
  const headers = { accept: PROTOBUF, "content-type": route.bodyType || "application/json" };
  const response = await send(path, { method: binding.verb, headers, body, signal });
  return response.headers.get("content-type") === PROTOBUF
    ? fromBinary(method.output, new Uint8Array(await response.arrayBuffer()))
    : readJson(method.output, await response.text(), RESPONSE);
}

/** Anything but a success is thrown, as an `InterlockError`. */
export async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`.${path}`, { cache: "no-store", ...init }).catch((cause: unknown) => {
    throw new InterlockError("unavailable", "Interlock cannot be reached.", { cause });
  });
  if (response.ok) return response;
  if (response.headers.get("content-type")?.startsWith(PROBLEM_JSON)) {
    throw fromFailure(readJson(FailureSchema, await response.text(), RESPONSE));
  }
  throw new InterlockError("unavailable", `Interlock cannot be reached: HTTP ${response.status}.`);
}

export function failedWith(error: unknown, code: InterlockError["code"]): error is InterlockError {
  return error instanceof InterlockError && error.code === code;
}
