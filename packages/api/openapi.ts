import { VERSION } from "#core/package-root";
import { COMMENTS } from "#proto/comments";
import { FailureSchema } from "#proto/common";
import { type HttpBinding, httpBinding, MERGE_PATCH, PROBLEM_JSON } from "./http.ts";
import { fieldSchema, type JsonSchema, messageSchema, reference } from "./json-schema.ts";
import type { PublicMethod } from "./routes.ts";
import { type FieldShape, messagesWithin, publicName } from "./shape.ts";

/** The OpenAPI 3.1 description of these methods. */
export function openApiDocument(methods: readonly PublicMethod[]): JsonSchema {
  const paths: Record<string, JsonSchema> = {};
  for (const each of methods) {
    const binding = httpBinding(each.method.input, each.route);
    (paths[binding.path] ??= {})[binding.verb.toLowerCase()] = operation(each, binding);
  }
  const withBody = methods.filter(({ method, route }) => httpBinding(method.input, route).jsonBody);
  const inputs = messagesWithin(withBody.map(({ method }) => method.input));
  const outputs = messagesWithin([FailureSchema, ...methods.map(({ method }) => method.output)]);
  const schemas = [
    ...[...inputs].map((message) => [publicName(message, "input"), messageSchema(message, "input")] as const),
    ...[...outputs].map((message) => [publicName(message, "output"), messageSchema(message, "output")] as const),
  ];
  return {
    openapi: "3.1.0",
    info: {
      title: "Interlock",
      version: VERSION,
      description: "Decides, before each action of each AI agent: run it, mask it, ask a person, or stop it.",
    },
    security: [{ key: [] }],
    paths,
    components: {
      securitySchemes: { key: { type: "http", scheme: "bearer", description: "The key gives the organisation." } },
      responses: {
        Problem: {
          description: "An error (RFC 9457).",
          content: { [PROBLEM_JSON]: { schema: reference(FailureSchema, "output") } },
        },
      },
      schemas: Object.fromEntries(schemas),
    },
  };
}

function operation(each: PublicMethod, binding: HttpBinding): JsonSchema {
  const { method, route } = each;
  const roles = ["admin", ...route.roles];
  const subject = route.subject === "" ? "" : ` Also on NATS, at \`interlock.v1.ORG.${route.subject}\`.`;
  return {
    operationId: method.localName,
    tags: [method.parent.name.replace(/Service$/, "")],
    description: `${COMMENTS[method.toString()] ?? ""} Roles: ${roles.join(", ")}.${subject}`.trim(),
    "x-roles": roles,
    parameters: [
      ...binding.pathFields.map((field) => parameter(field, "path")),
      ...binding.queryFields.map((field) => parameter(field, "query")),
    ],
    requestBody: requestBody(each, binding),
    responses: {
      [binding.status]: {
        description: "Success.",
        content:
          binding.status === 204 ? undefined : { "application/json": { schema: reference(method.output, "output") } },
      },
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

function parameter(field: FieldShape, place: "path" | "query"): JsonSchema {
  const { description, ...schema } = fieldSchema(field, "input");
  return { name: field.desc.name, in: place, description, required: place === "path" || field.rules.required, schema };
}

function requestBody({ method, route }: PublicMethod, binding: HttpBinding): JsonSchema | undefined {
  const { textField, pathFields, jsonBody } = binding;
  if (textField !== undefined) {
    const schema =
      route.bodyType === MERGE_PATCH
        ? { type: "object", description: "The fields to change; `null` removes one (RFC 7396)." }
        : fieldSchema(textField, "input");
    return { required: true, content: { [route.bodyType || "text/plain"]: { schema } } };
  }
  if (!jsonBody) return undefined;
  const own = messageSchema(method.input, "input", pathFields);
  const schema = pathFields.length === 0 ? reference(method.input, "input") : own;
  return { required: own["required"] !== undefined, content: { "application/json": { schema } } };
}
