import { InterlockError } from "#core/errors";

export type Test = (text: string) => boolean;

/** `*` stands for any run of characters. Each piece takes its first place, so nothing is ever tried twice. */
export function starGlob(pattern: string): Test {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return (text) => text === pattern;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let at = first.length;
    for (const piece of middle) {
      at = text.indexOf(piece, at);
      if (at < 0) return false;
      at += piece.length;
    }
    return at <= text.length - last.length;
  };
}

export function anyStarGlob(patterns: readonly string[]): Test {
  const exact = new Set(patterns.filter((pattern) => !pattern.includes("*")));
  const globs = patterns.filter((pattern) => pattern.includes("*")).map(starGlob);
  return (text) => exact.has(text) || globs.some((glob) => glob(text));
}

/** Whether some text could match both globs, judged by what stands before the first wildcard and after the last. */
export function mayOverlap(one: string, other: string): boolean {
  const [start, end] = fixedEnds(one);
  const [otherStart, otherEnd] = fixedEnds(other);
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}

function fixedEnds(glob: string): [string, string] {
  const pieces = glob.split(/[*?[\]]/);
  return [pieces[0] ?? "", pieces.at(-1) ?? ""];
}

export function badPattern(message: string, hint: string): InterlockError {
  return new InterlockError("invalid", `${message}: ${hint}`, { problems: [{ message, hint }] });
}

export function nonEmpty(pattern: string): string {
  if (pattern.trim() === "") throw badPattern("a pattern is empty", 'write "*" to match anything');
  return pattern;
}
