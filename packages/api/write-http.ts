import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import { fillPath, type HttpBinding } from "./http.ts";
import type { Values } from "./shape.ts";
import { writeJson } from "./write-json.ts";

type Scalar = string | number | bigint | boolean;

export interface HttpRequest {
  /** With the query. */
  path: string;
  body: string | undefined;
}

/** The request that `readHttp` reads back as this message. */
export function writeHttp<Desc extends DescMessage>(
  schema: Desc,
  { path, pathFields, queryFields, textField, jsonBody }: HttpBinding,
  message: MessageShape<Desc>,
): HttpRequest {
  const values = message as Values as Record<string, Scalar | Scalar[] | undefined>;
  const segment = (name: string): string => {
    const value = String(values[pathFields.find(({ desc }) => desc.name === name)?.desc.localName ?? ""] ?? "");
    if (value === "") throw new InterlockError("invalid", `${name}: is required`);
    return encodeURIComponent(value);
  };
  const query = queryFields.flatMap(({ desc }) => {
    const value = values[desc.localName];
    const unset = value === undefined || (!value && !desc.proto.proto3Optional);
    return unset ? [] : [value].flat().map((item) => `${desc.name}=${encodeURIComponent(String(item))}`);
  });
  const text = textField === undefined ? undefined : (values[textField.desc.localName] as string | undefined);
  return {
    path:
      (pathFields.length === 0 ? path : fillPath(path, segment)) + (query.length === 0 ? "" : `?${query.join("&")}`),
    body: jsonBody ? writeJson(schema, message) : text,
  };
}
