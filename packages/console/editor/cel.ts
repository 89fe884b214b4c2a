import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import { FIELDS } from "#cel/fields";
import { describeType } from "#cel/types";
import type { SeenTool } from "#proto/replay";

const TOKENS: readonly [RegExp, string][] = [
  [/^\/\/.*/, "comment"],
  [/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)/, "string"],
  [/^\d[\w.]*/, "number"],
  [/^(?:true|false|null)\b/, "atom"],
  [/^(?:in\b|\w+(?=\())/, "keyword"],
  [/^\w+/, "variableName"],
  [/^[-+*/%<>=!&|?:]+/, "operator"],
];

/** Only for colours. Whether a condition is right is for the server to say. */
export const cel: StreamLanguage<unknown> = StreamLanguage.define({
  token: (stream) => TOKENS.find(([pattern]) => stream.match(pattern))?.[1] ?? (stream.next(), null),
});

const VARIABLES: readonly Completion[] = [
  ...[...FIELDS].map(([label, { type }]) => ({ label, detail: describeType(type) })),
  { label: "params", detail: "as the agent sent them" },
  { label: "now", detail: "the time of the decision" },
  snippetCompletion('now.getHours("${UTC}")', { label: "now.getHours", detail: "in a time zone" }),
  snippetCompletion("has(${params.field})", { label: "has", detail: "whether a field was sent" }),
  snippetCompletion('history.count("${tool}", duration("${1h}"))', {
    label: "history.count",
    detail: "earlier actions",
  }),
  snippetCompletion('history.sum("${tool}", "${field}", duration("${24h}"))', {
    label: "history.sum",
    detail: "over earlier actions",
  }),
];

/** A field or call that is being given a string, and as much of that string as is typed. */
const IN_STRING =
  /([\w.]+?)(?:\s*[=!]=\s*|\s+in\s*\[(?:\s*"[^"]*",)*\s*|(?:\.(?:glob|startsWith|endsWith|contains))?\()"([^"]*)$/;
const PATH = /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$/;

export function completeCondition(context: CompletionContext, tools: readonly SeenTool[]): CompletionResult | null {
  const { state, pos } = context;
  const before = state.sliceDoc(Math.max(0, pos - 500), pos);
  if (state.sliceDoc(0, pos).replace(/\\./g, "").split('"').length % 2 === 0) {
    const [, subject = "", typed = ""] = IN_STRING.exec(before) ?? [];
    // Agents choose these names, so each is escaped and cannot end the string that it goes into.
    const options = [...new Set(valuesOf(subject, tools))].map((label) => ({
      label,
      apply: JSON.stringify(label).slice(1, -1),
    }));
    return { from: pos - typed.length, options, validFor: /^[^"]*$/ };
  }
  const word = context.matchBefore(/[A-Za-z_][\w.]*/);
  if (word === null && !context.explicit) return null;
  const condition = state.doc.toString();
  const named = tools.filter(({ name }) => condition.includes(JSON.stringify(name)));
  const fields = new Map((named.length > 0 ? named : tools).flatMap((tool) => Object.entries(tool.fields)));
  const params = [...fields]
    .filter(([path]) => PATH.test(path))
    .map(([path, detail]) => ({ label: `params.${path}`, detail }));
  return { from: word?.from ?? pos, options: [...VARIABLES, ...params], validFor: /^[\w.]*$/ };
}

function valuesOf(subject: string, tools: readonly SeenTool[]): readonly string[] {
  if (subject === "tool.name" || subject.startsWith("history.")) return tools.map(({ name }) => name);
  if (subject === "tool.server") return tools.flatMap(({ server }) => server ?? []);
  return FIELDS.get(subject)?.oneOf ?? [];
}
