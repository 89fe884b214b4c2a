import { nameMatcher } from "#arguments/match";
import { quote, series } from "./english.ts";
import { quantityAt, windowAt, within } from "./quantities.ts";
import { all, any, type Clause, notUnderstood, oneOf, phrase, QUOTED, type Reader, type Reading } from "./sentence.ts";
import { type Sentence, type Test, test, unquote } from "./sentence.ts";

/** More would bury the message. */
const MAX_LISTED = 6;

export function listed(names: readonly string[]): string {
  return series([...names.slice(0, MAX_LISTED).map(quote), ...(names.length > MAX_LISTED ? ["others"] : [])], "or");
}

function isTool(names: readonly string[]): Test {
  if (!names.some((name) => name.includes("*"))) return oneOf("tool.name", names.map(quote));
  return any(names.map((name) => (name.includes("*") ? test(`tool.name.glob(${quote(name)})`) : isTool([name]))));
}

function tool(name: string): Clause {
  return { type: "clause", kind: "tool", values: [name], test: (_, names) => isTool(names) };
}

/** The known tools that the words from here could name, for each number of words. */
function toolsAt(sentence: Sentence, at: number): { end: number; phrase: string; names: string[] }[] {
  const { tools } = sentence.vocabulary;
  const runs = sentence.words(at).map(({ phrase: words, end }) => {
    if (!words.includes("*")) return { end, phrase: words, names: sentence.tools.find(words) };
    const matches = nameMatcher([words]);
    return { end, phrase: words, names: tools.some(({ name }) => matches(name)) ? [words] : [] };
  });
  return runs.filter(({ names }) => names.length > 0);
}

function ambiguous(words: string, names: readonly string[]): () => never {
  return () => {
    throw notUnderstood(words, `could be ${listed(names)}`, `block the tool ${quote(names[0] ?? "")}`);
  };
}

const readTool: Reader = (sentence, at) =>
  toolsAt(sentence, at).map(({ end, phrase: words, names }) => ({
    end,
    meaning: names.length === 1 ? tool(names[0] ?? "") : ambiguous(words, names),
  }));

/** A quoted name is taken as it stands only if the sentence says that it is a tool's, or the tool is known. */
const readQuotedTool: Reader = (sentence, at) => {
  const match = sentence.match(`(?<before>tool (?:is |named |called )?)?(?<name>${QUOTED})(?<after> tool)?`, at);
  const { before, name = "", after } = match?.groups ?? {};
  const known = sentence.vocabulary.tools.some((candidate) => candidate.name === unquote(name));
  return match && (known || before || after) ? [{ end: match.end, meaning: tool(unquote(name)) }] : [];
};

/** "more than 5 refunds in an hour". This action is one of them. */
const readCount: Reader = (sentence, at) => {
  const quantity = quantityAt(sentence, at);
  if (quantity === undefined || quantity.unit !== undefined) return [];
  const counted = (name: string, duration: string): Test =>
    within(`history.count(${quote(name)}, ${duration}) + 1`, quantity);
  const generic = sentence.match(" (?:(?<times>times)|actions|(?:tool )?calls)", quantity.end);
  const period = generic && windowAt(sentence, generic.end);
  if (period !== undefined) {
    const build: Clause["test"] = ({ tools, named }) => {
      if (!named) return counted("*", period.duration);
      if (tools.length === 1) return counted(tools[0]?.name ?? "", period.duration);
      throw notUnderstood(
        sentence.text.slice(at, period.end),
        "counts one known tool",
        "block more than 5 refunds per hour",
      );
    };
    return [{ end: period.end, meaning: { type: "clause", kind: "count", test: build }, rank: 1 }];
  }
  return toolsAt(sentence, quantity.end).map(({ end, phrase: words, names }): Reading => {
    const window = windowAt(sentence, sentence.match("(?: calls| requests)?", end)?.end ?? end);
    const [name = ""] = names;
    if (names.length > 1) return { end: window?.end ?? end, meaning: ambiguous(words, names), rank: -1 };
    if (window !== undefined) {
      const build = (): Test => all([isTool([name]), counted(name, window.duration)]);
      return { end: window.end, meaning: { type: "clause", kind: "counted tool", values: [name], test: build } };
    }
    const refuse = (): never => {
      throw notUnderstood(sentence.text.slice(at, end), "needs a period", `block more than 5 ${words} per hour`);
    };
    return { end, meaning: refuse, rank: -1 };
  });
};

function server(name: string): Clause {
  return {
    type: "clause",
    kind: "server",
    values: [name],
    test: (_, names) => oneOf("tool.server", names.map(quote), true),
  };
}

const readServer: Reader = (sentence, at) => {
  const start = sentence.match("(?:mcp )?(?:server|host)(?: is)?", at)?.end ?? at;
  return sentence.words(start).flatMap(({ phrase: name, end }) => {
    const known = sentence.vocabulary.tools.find((candidate) => candidate.server?.toLowerCase() === name.toLowerCase());
    const after = sentence.match(" (?:mcp )?server", end)?.end ?? end;
    // "github" is the server, and not whichever of its tools has that word in its name.
    return known?.server === undefined ? [] : [{ end: after, meaning: server(known.server), rank: 0.5 }];
  });
};

function fixed(kind: string, yes: string): Clause {
  return { type: "clause", kind, test: () => test(yes) };
}

export const TOOL_PHRASES: readonly Reader[] = [
  readTool,
  readQuotedTool,
  readCount,
  readServer,
  phrase(`(?:server|host) (?:is |named )?(?<name>${QUOTED})`, ({ name = "" }) => server(unquote(name))),
  phrase(
    "(?:captured )?(?<kind>http|mcp|function) (?:tool )?(?:call|request|tool)s?",
    ({ kind = "" }) => ({
      type: "clause",
      kind: "kind",
      values: [kind.toLowerCase()],
      test: (_, kinds) => oneOf("tool.kind", kinds.map(quote), true),
    }),
    1,
  ),
  phrase(`(?:(?:shell )?commands?(?: that runs?| running)?|runs?|running) (?<command>${QUOTED})`, ({ command = "" }) =>
    fixed("command", `action.commands.exists(c, c.runs(${quote(unquote(command))}))`),
  ),
  phrase(`(?:touch(?:es|ing)?|access(?:es|ing| to)?)(?: the)?(?: path| files?)? (?<path>${QUOTED})`, ({ path = "" }) =>
    fixed("path", `action.paths.exists(p, p.pathGlob(${quote(unquote(path))}))`),
  ),
  phrase("outbound|outgoing", () => fixed("outbound", "action.outbound")),
  phrase("untrusted sessions?|session is untrusted|after untrusted content", () =>
    fixed("untrusted", "session.untrusted"),
  ),
];
