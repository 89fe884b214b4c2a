import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { openApiDocument } from "./openapi.ts";
import { publicMethods } from "./routes.ts";

const document = JSON.parse(JSON.stringify(openApiDocument(publicMethods())));

test("is valid OpenAPI 3.1, and every reference resolves", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
});

test("has one operation for each public method, under a name and a route of its own", () => {
  const operations = Object.values(document.paths).flatMap((path) => Object.values(path as object));
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(publicMethods().length);
});

test("shows the options and the comments of the fields", () => {
  const { ActionInput, ToolInput, Decision } = document.components.schemas;
  expect(ActionInput).toMatchObject({ required: ["tool"], additionalProperties: false });
  expect(ActionInput.properties.params).toEqual({ type: "object", description: "A JSON object." });
  expect(ToolInput.properties.kind.enum).toEqual(["function", "http", "mcp"]);
  expect(Decision.required).toContain("matched");
  expect(Decision.required).not.toContain("approval");
  expect(document.paths["/v1/keys"].get.parameters[0]).toMatchObject({ name: "limit", schema: { maximum: 1000 } });
});
