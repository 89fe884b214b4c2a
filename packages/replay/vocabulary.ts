import type { DecisionRecord } from "#journal/record";
import { isObject, type Json, type JsonObject } from "#json/value";
import type { FieldType, Tool, Vocabulary } from "#language/vocabulary";

const MAX_TOOLS = 2000;
const MAX_FIELDS_PER_TOOL = 50;
const MAX_DEPTH = 4;
const MAX_LABELS = 500;
/** Keys can be data too, such as addresses and ids, which must not reach a model. Only what looks like a name is kept. */
const NAME = /^(?!.*\d{4})[A-Za-z_][\w-]{0,39}$/;

/** The names that an organisation's decisions have used. Past its bounds it keeps those seen first. */
export class SeenNames {
  readonly #tools = new Map<string, Tool>();
  readonly #teams = new Set<string>();
  readonly #environments = new Set<string>();

  get vocabulary(): Vocabulary {
    const tools = [...this.#tools.values()].sort((a, b) => a.name.localeCompare(b.name));
    return { tools, teams: [...this.#teams].sort(), environments: [...this.#environments].sort() };
  }

  add({ tool: { name, server }, agent, action_type }: DecisionRecord, params: JsonObject): void {
    if (agent.team !== undefined && this.#teams.size < MAX_LABELS) this.#teams.add(agent.team);
    if (agent.environment !== undefined && this.#environments.size < MAX_LABELS)
      this.#environments.add(agent.environment);
    if (!this.#tools.has(name) && this.#tools.size < MAX_TOOLS) this.#tools.set(name, { name, server, fields: {} });
    const tool = this.#tools.get(name);
    if (tool !== undefined && action_type !== "tool_result") addFields(tool.fields, params, []);
  }
}

function addFields(fields: Tool["fields"], object: JsonObject, above: readonly string[]): void {
  for (const [key, value] of Object.entries(object)) {
    if (Object.keys(fields).length >= MAX_FIELDS_PER_TOOL) return;
    if (value === null || key === "__proto__" || !NAME.test(key)) continue;
    const path = [...above, key];
    const type = typeOf(value);
    // An amount that one caller sent as text is still an amount.
    if (type === "number" || !Object.hasOwn(fields, path.join("."))) fields[path.join(".")] = type;
    if (isObject(value) && path.length < MAX_DEPTH) addFields(fields, value, path);
  }
}

function typeOf(value: Json): FieldType {
  if (typeof value === "object") return Array.isArray(value) ? "list" : "object";
  return typeof value === "string" ? "string" : typeof value === "boolean" ? "boolean" : "number";
}
