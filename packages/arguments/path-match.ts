import { expand } from "brace-expansion";
import picomatch from "picomatch";
import { type Known, Unjudged } from "#core/variables";
import { type Test, badPattern, mayOverlap, nonEmpty, starGlob } from "./glob.ts";
import { LONGEST_PATH, withSlashes } from "./location.ts";

const MOST_ALTERNATIVES = 256;
const HOMES = ["/home/*", "/Users/*", "/root"];
const WILDCARD = /[*?[]/;

const TOO_LONG = new Unjudged(`a path is longer than ${LONGEST_PATH} characters`);
const MAY_MATCH = new Unjudged("a path may match, depending on its wildcards, its case or the folder it starts from");

interface Segment {
  text: string;
  matches: Test;
}

interface Pattern {
  exact: Segment[];
  lower: Segment[];
  /** The longest fixed name in the pattern, in lower case: most paths are turned away by lacking it. */
  needs: string;
  isRooted: boolean;
}

/**
 * `*` and `?` stay inside one name, `**` crosses folders (and `a/**` covers `a` itself), `{a,b}` is either, and `~` is
 * any home folder. A pattern that starts with neither `/` nor `~` matches at any depth. A path that only might match,
 * such as `priv*` in a shell command, is unjudged.
 */
export function pathMatcher(patterns: readonly string[]): (path: string) => Known<boolean> {
  const compiled = patterns.flatMap(alternatives).map(compile);
  return (path) => {
    if (path.length > LONGEST_PATH) return TOO_LONG;
    const lower = path.toLowerCase();
    const isPlain = !WILDCARD.test(path) && !path.startsWith("~");
    let outcome: Known<boolean> = false;
    for (const pattern of compiled) {
      if (isPlain && !(lower.includes(pattern.needs) || (pattern.isRooted && !path.startsWith("/")))) continue;
      if (fits(pattern.exact, names(path), isMatch)) return true;
      if (outcome === false && mayFit(pattern.lower, lower)) outcome = MAY_MATCH;
    }
    return outcome;
  };
}

function alternatives(pattern: string): string[] {
  if (nonEmpty(pattern).startsWith("!"))
    throw badPattern("a path pattern cannot be negated", "put an earlier rule first");
  const slashed = withSlashes(pattern).replace(/^\$(HOME\b|\{HOME\})/, "~");
  if (slashed.split("/").includes("..")) throw badPattern('a path pattern cannot hold ".."', "write the full path");
  const expanded = expand(slashed, { max: MOST_ALTERNATIVES + 1 });
  if (expanded.length > MOST_ALTERNATIVES) {
    throw badPattern(`a path pattern has more than ${MOST_ALTERNATIVES} alternatives`, "use a wildcard");
  }
  return expanded.flatMap((one) => {
    const whole = one.endsWith("/") ? `${one}**` : one;
    if (whole === "~" || whole.startsWith("~/")) return ["~", ...HOMES].map((home) => home + whole.slice(1));
    return whole.startsWith("/") ? whole : `**/${whole}`;
  });
}

function compile(pattern: string): Pattern {
  const lower = names(pattern.toLowerCase());
  const fixed = lower.filter((name) => !WILDCARD.test(name));
  return {
    isRooted: pattern.startsWith("/"),
    exact: names(pattern).map(segment),
    lower: lower.map(segment),
    needs: fixed.reduce((longest, name) => (name.length > longest.length ? name : longest), ""),
  };
}

function segment(text: string): Segment {
  return { text, matches: /[?[]/.test(text) ? picomatch(text, { dot: true, noext: true }) : starGlob(text) };
}

/** The root is the empty first name. */
function names(path: string): string[] {
  return path.split("/").filter((name, index) => name !== "." && (name !== "" || index === 0));
}

function isMatch(pattern: Segment, name: string): boolean {
  return pattern.matches(name);
}

function mayMatch(pattern: Segment, name: string): boolean {
  if (!WILDCARD.test(name)) return pattern.matches(name);
  // A shell's wildcard reaches neither a name that starts with a dot, nor `~` or a `${VARIABLE}`.
  if (/^[.~$]/.test(pattern.text) && name[0] !== pattern.text[0]) return false;
  if (WILDCARD.test(pattern.text)) return mayOverlap(pattern.text, name);
  if (pattern.text === "" || !mayOverlap(pattern.text, name)) return false;
  const singles = name.replace(/\[[^[\]]*\]/g, "?");
  if (!/[*[\]]/.test(singles) && singles.length !== pattern.text.length) return pattern.text === name;
  return starGlob(name.replace(/\[.*\]/s, "*").replaceAll("?", "*"))(pattern.text);
}

function mayFit(pattern: Segment[], path: string): boolean {
  const parts = names(path);
  if (fits(pattern, parts, mayMatch)) return true;
  // A `**` in the path itself stands for any number of folders.
  const deep = parts.indexOf("**");
  for (let depth = 0; deep >= 0 && depth <= pattern.length; depth++) {
    if (fits(pattern, parts.toSpliced(deep, 1, ...Array<string>(depth).fill("*")), mayMatch)) return true;
  }
  if (path.startsWith("/")) return false;
  if (parts[0] === "~") return HOMES.some((home) => fits(pattern, names(home.toLowerCase() + path.slice(1)), mayMatch));
  // With no working folder, `../private/a` may be inside `/srv/private/**`.
  const tail = parts.filter((name) => name !== "..");
  return (
    pattern[0]?.text === "" &&
    pattern.some(({ text }, at) => text === tail[0] && fits(pattern.slice(at), tail, mayMatch))
  );
}

/** On a mismatch only the latest `**` takes one more name, which bounds the work by pattern × path. */
function fits(pattern: readonly Segment[], path: readonly string[], same: typeof isMatch): boolean {
  let at = 0;
  let star = -1;
  let resume = 0;
  for (let index = 0; index < path.length;) {
    const next = pattern[at];
    if (next?.text === "**") {
      star = at++;
      resume = index;
    } else if (next !== undefined && same(next, path[index] ?? "")) {
      at++;
      index++;
    } else if (star < 0) {
      return false;
    } else {
      at = star + 1;
      index = ++resume;
    }
  }
  return pattern.slice(at).every(({ text }) => text === "**");
}
