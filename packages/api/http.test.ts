import { parse } from "node:querystring";
import { create } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KeySpecSchema } from "#proto/access";
import { ListRequestSchema } from "#proto/common";
import { ScanRequestSchema } from "#proto/firewall";
import { RouteSchema } from "#proto/options";
import { httpBinding } from "./http.ts";
import { readHttp } from "./read-http.ts";
import { writeHttp } from "./write-http.ts";

const bind = (schema, route) => httpBinding(schema, create(RouteSchema, route));
const read = (schema, route, parts) =>
  readHttp(schema, bind(schema, route), { path: {}, query: {}, body: "", ...parts });

test.each(["GET /things/{role}", "PUT /things/{role}"])("%s: any text survives the trip", (http) => {
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  fc.assert(
    fc.property(
      fc.record({ role: text, name: fc.option(text, { nil: undefined }), groups: fc.array(text) }),
      (spec) => {
        const sent = create(KeySpecSchema, spec);
        const { path, body = "" } = writeHttp(KeySpecSchema, bind(KeySpecSchema, { http }), sent);
        const [segments, query = ""] = path.split("?");
        const role = decodeURIComponent(segments.split("/")[2]);
        expect(read(KeySpecSchema, { http }, { path: { role }, query: parse(query), body })).toEqual(sent);
      },
    ),
  );
});

test("a text body is taken as it is", () => {
  const body = "# not JSON\r\nid: a\n";
  expect(read(ScanRequestSchema, { http: "POST /things", body: "text" }, { body }).text).toBe(body);
});

test.each([
  [{ limt: "5" }, 'the query: limt: unknown field (did you mean "limit"?)'],
  [{ limit: "" }, "limit: must be a whole number"],
  [{ limit: "0x10" }, "limit: must be a whole number"],
  [{ limit: ["1", "2"] }, "limit: given more than once"],
])("refuses the query %j", (query, message) => {
  expect(() => read(ListRequestSchema, { http: "GET /things" }, { query })).toThrow(message);
});

test("a body cannot name another resource than its path", () => {
  const parts = { path: { name: "a" }, body: '{"name":"b"}' };
  expect(() => read(KeySpecSchema, { http: "PUT /things/{name}" }, parts)).toThrow("the body and the path disagree");
});

test("an empty id never turns a read into a list", () => {
  const binding = bind(KeySpecSchema, { http: "GET /things/{name}" });
  expect(() => writeHttp(KeySpecSchema, binding, create(KeySpecSchema))).toThrow("name: is required");
});
