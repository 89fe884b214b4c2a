import { type DescMessage, type MessageShape, ScalarType } from "@bufbuild/protobuf";
import { InterlockError } from "#core/errors";
import type { Json } from "#json/value";
import type { HttpBinding } from "./http.ts";
import { fromJsonValue, readJson, unknownField } from "./read-json.ts";
import type { FieldShape, Values } from "./shape.ts";

export type Query = Record<string, string | string[] | undefined>;

export interface HttpParts {
  path: Record<string, string | undefined>;
  query: Query;
  body: string;
}

const NUMBER = /^-?\d+(\.\d+)?$/;

/** Fills a request from the path, the query and the body. Nothing that was sent is ignored. */
export function readHttp<Desc extends DescMessage>(
  schema: Desc,
  binding: HttpBinding,
  { path, query, body }: HttpParts,
): MessageShape<Desc> {
  const { pathFields, queryFields, textField } = binding;
  const message = readJson(schema, textField === undefined && body.trim() !== "" ? body : "{}");
  const values: Values = message;
  if (textField !== undefined) values[textField.desc.localName] = body;

  refuseUnknownQuery(query, queryFields);
  for (const field of [...pathFields, ...queryFields]) {
    const { name, localName } = field.desc;
    const inPath = pathFields.includes(field);
    const given = inPath ? path[name] : query[name];
    if (given === undefined) continue;
    const value = (fromJsonValue(schema, { [name]: fromTexts(field, [given].flat()) }) as Values)[localName];
    if (inPath && values[localName] && values[localName] !== value) {
      throw new InterlockError("invalid", `${name}: the body and the path disagree`);
    }
    values[localName] = value;
  }
  return message;
}

/** A misspelt filter that was ignored would return more than the caller asked for. */
export function refuseUnknownQuery(query: Query, fields: readonly FieldShape[]): void {
  for (const name in query) {
    if (fields.some(({ desc }) => desc.name === name)) continue;
    const names = fields.map(({ desc }) => desc.name);
    throw unknownField("the query: ", name, names);
  }
}

function fromTexts({ desc }: FieldShape, texts: string[]): Json {
  const values = texts.map((text) => fromText(desc.scalar, text));
  if (desc.fieldKind === "list") return values;
  if (values.length > 1) throw new InterlockError("invalid", `${desc.name}: given more than once`);
  return values[0] ?? null;
}

/** A text that does not fit its field stays a text, which the JSON reader refuses with the field's name. */
function fromText(scalar: ScalarType | undefined, text: string): Json {
  if (scalar === ScalarType.STRING) return text;
  if (text === "true" || text === "false") return text === "true";
  return NUMBER.test(text) ? Number(text) : text;
}
