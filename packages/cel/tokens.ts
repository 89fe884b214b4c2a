/** What the parser leaves undone: comments, a bound on nesting, and syntax errors that point at the mistake. */

export interface Mistake {
  at: number;
  message: string;
  hint?: string | undefined;
}

/** CEL asks for 32 levels. This leaves room for generated conditions and stays far from the end of the stack. */
export const MAX_NESTING = 100;

const RAW_STRING = String.raw`(?:[bB]?[rR])(?:"""[^]*?"""|'''[^]*?'''|"[^"\n\r]*"|'[^'\n\r]*')`;
const STRING = String.raw`[bB]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\.|[^"\\\n\r])*"|'(?:\\.|[^'\\\n\r])*')`;
const NUMBER = String.raw`(?:0x[\da-fA-F]+|\d*\.?\d+(?:[eE][+-]?\d+)?)[uU]?`;
const TOKEN = new RegExp(
  String.raw`//[^\n\r]*|${RAW_STRING}|${STRING}|${NUMBER}|\w+|[=!]==?|<>|[<>]=|&&|\|\||[^ \t\n\r\f]`,
  "g",
);

const PLAIN_LITERAL = /^(?:"[^"\\]+"|\d{1,18})$/;
const CLOSERS = new Map(Object.entries({ "(": ")", "[": "]", "{": "}" }));
const CLOSING = /^[)\]}]$/;
const BINARY = /^(?:[=!]=|[<>]=?|&&|\|\||in|[-+*/%?:,.])$/;
const OPERAND = /^(?:\w|\.\d|["'][^])/;
const BAD_ESCAPE = /\\(?:x[\da-f]{2}|u[\da-f]{4}|([xu])|[^])/gi;

const SPELLINGS = new Map(
  Object.entries({ "=": "==", "===": "==", "!==": "!=", "<>": "!=", "&": "&&", "|": "||", and: "&&", or: "||" }),
);

/** The parser takes only one comment between two tokens. Spaces keep every offset as it was. */
export function withoutComments(source: string): string {
  if (!source.includes("//")) return source;
  return source.replace(TOKEN, (token) => (token.startsWith("//") ? " ".repeat(token.length) : token));
}

/** The source with its plain strings and integers blanked out, at the same offsets; and those literals, by offset. */
export function shapeOf(source: string): { shape: string; literals: Map<number, string> } {
  const literals = new Map<number, string>();
  const shape = source.replace(TOKEN, (token: string, at: number) => {
    if (!PLAIN_LITERAL.test(token)) return token;
    literals.set(at, token);
    return token.startsWith('"') ? `"${"x".repeat(token.length - 2)}"` : "1".repeat(token.length);
  });
  return { shape, literals };
}

/** The offset of the first bracket that is nested too deeply. */
export function tooDeep(source: string): number | undefined {
  if (source.length <= MAX_NESTING) return undefined;
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(TOKEN)) {
    if (CLOSERS.has(token) && ++depth > MAX_NESTING) return index;
    if (CLOSING.test(token)) depth--;
  }
  return undefined;
}

/** Finds the mistake in a source that did not parse. The parser itself only says how far it got without it. */
export function diagnose(source: string): Mistake | undefined {
  const open: { at: number; token: string }[] = [];
  let previous = "";
  let wantsOperand = true;
  for (const { 0: token, index: at } of source.matchAll(TOKEN)) {
    const mistake = badToken(token, previous);
    if (mistake !== undefined) return { ...mistake, at: at + mistake.at };
    if (CLOSERS.has(token)) {
      open.push({ at, token });
      wantsOperand = true;
    } else if (CLOSING.test(token)) {
      if (CLOSERS.get(open.pop()?.token ?? "") !== token) return { at, message: `this ${token} closes nothing` };
      if (wantsOperand && BINARY.test(previous) && previous !== ",") return missingValue(at, previous);
      wantsOperand = false;
    } else if (BINARY.test(token)) {
      if (wantsOperand && token !== "-" && token !== ".") return { at, message: `a value is missing before ${token}` };
      wantsOperand = true;
    } else if (!wantsOperand) {
      return { at, message: "an operator is missing here", hint: missingOperatorHint(token, previous) };
    } else wantsOperand = token === "!";
    previous = token;
  }
  if (previous === "") return { at: 0, message: "the condition is empty", hint: "write true to match every action" };
  if (wantsOperand && !CLOSERS.has(previous)) return missingValue(source.trimEnd().length, previous);
  const unclosed = open.pop();
  return unclosed && { at: unclosed.at, message: `this ${unclosed.token} is never closed` };
}

function missingValue(at: number, operator: string): Mistake {
  return { at, message: `${operator === "." ? "a field name" : "a value"} is missing after ${operator}` };
}

function badToken(token: string, previous: string): Mistake | undefined {
  if (token === '"' || token === "'") return { at: 0, message: "this string is never closed" };
  if (/^[“”‘’«»`]$/.test(token)) return { at: 0, message: `${token} is not a quote in CEL`, hint: 'write "' };
  if (/^\s$/.test(token)) return { at: 0, message: "this is not an ordinary space", hint: "type it again" };
  if (previous === "." && /^(?:in|true|false|null)$/.test(token)) {
    return { at: 0, message: `${token} is a reserved word`, hint: `write ["${token}"] in place of .${token}` };
  }
  if (/^[bB]?["']/.test(token)) {
    const escape = [...token.matchAll(BAD_ESCAPE)].find((match) => match[1] !== undefined);
    const hint = 'double the backslash, or write a raw string: r"…"';
    return escape && { at: escape.index, message: `${escape[0]} needs hexadecimal digits after it`, hint };
  }
  if (OPERAND.test(token) || BINARY.test(token) || /^[!()[\]{}]$/.test(token)) return undefined;
  const spelling = SPELLINGS.get(token);
  return { at: 0, message: `${token} has no meaning in CEL`, hint: spelling && `write ${spelling}` };
}

function missingOperatorHint(token: string, previous: string): string | undefined {
  if (previous === "not" || token === "not") return "write !(…) in place of not";
  const spelling = SPELLINGS.get(token.toLowerCase());
  return spelling && `write ${spelling}`;
}
