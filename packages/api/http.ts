import type { DescMessage } from "@bufbuild/protobuf";
import type { Route } from "#proto/options";
import { type FieldShape, shapeOf } from "./shape.ts";

export const MERGE_PATCH = "application/merge-patch+json";
/** The SDK accepts answers as protobuf, which keeps JSON fields byte for byte and skips fields newer than the client. */
export const PROTOBUF = "application/x-protobuf";
export const PROBLEM_JSON = "application/problem+json";

const PATH_PARAMETER = /\{(\w+)\}/g;

/** Where each field of a request travels over HTTP. The gateway, the SDK and the OpenAPI document all follow it. */
export interface HttpBinding {
  verb: string;
  /** With `{name}` for each of `pathFields`. */
  path: string;
  pathFields: readonly FieldShape[];
  queryFields: readonly FieldShape[];
  /** The field that takes the whole body as text. */
  textField: FieldShape | undefined;
  /** Whether the body is the request itself, as JSON. */
  jsonBody: boolean;
  status: number;
}

export function httpBinding(input: DescMessage, route: Route): HttpBinding {
  const [verb = "", path = ""] = route.http.split(" ");
  const { fields, byName } = shapeOf(input);
  const named = (name: string): FieldShape => {
    const field = byName.get(name);
    if (field === undefined) throw new Error(`${route.http}: ${input.typeName} has no field ${name}`);
    return field;
  };
  const pathFields = [...path.matchAll(PATH_PARAMETER)].map(([, name = ""]) => named(name));
  const textField = route.body === "" ? undefined : named(route.body);
  const jsonBody = textField === undefined && verb !== "GET" && verb !== "DELETE";
  const queryFields = jsonBody ? [] : fields.filter((field) => field !== textField && !pathFields.includes(field));
  return { verb, path, pathFields, queryFields, textField, jsonBody, status: route.status || 200 };
}

export function fillPath(path: string, valueOf: (name: string) => string): string {
  return path.replace(PATH_PARAMETER, (_whole, name: string) => valueOf(name));
}
