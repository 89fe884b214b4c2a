/** Stands for a body that was set aside. No script that holds this text has any set aside. */
const MARK = "interlock-set-aside-";
const MOST_BODIES = 256;
const OPENING = /(?<!<)<<-?[ \t]*(\\?)(['"]?)([\w-]{1,64})\2(?=[\s;|&<>)])/g;
/** What can run a command, or move the closing line, where the delimiter is not quoted. */
const ACTIVE = /\$[([]|\$\{\W|`|\\\n/;

export interface Body {
  text: string;
  /** It is plain text only if its delimiter is quoted. */
  isActive: boolean;
}

export interface Shortened {
  script: string;
  /** By the text that stands for each. */
  bodies: Map<string, Body>;
}

/**
 * Sets the bodies of here-documents aside, since a long script is mostly a file being written, which needs no parsing.
 * This only guesses where they are: the guess holds if the parser then finds each stand-in as a whole body.
 */
export function setBodiesAside(source: string): Shortened {
  const whole: Shortened = { script: source, bodies: new Map() };
  if (source.includes(MARK)) return whole;
  const bodies = new Map<string, Body>();
  const opening = new RegExp(OPENING);
  let script = "";
  let done = 0;
  for (let found = opening.exec(source); found !== null && bodies.size < MOST_BODIES; found = opening.exec(source)) {
    const [, escape, quote, delimiter] = found;
    const start = source.indexOf("\n", opening.lastIndex) + 1;
    // Inside `$(…)` a bracket may follow the delimiter.
    const closing = new RegExp(`\\n\\t*${delimiter}(?=\\n|$|[ \\t]*\\))`, "g");
    closing.lastIndex = start - 1;
    const end = start === 0 ? undefined : closing.exec(source)?.index;
    if (end === undefined) break;
    opening.lastIndex = end;
    const text = source.slice(start, end + 1);
    const isActive = ACTIVE.test(text);
    if (isActive && escape === "" && quote === "") return whole;
    const standIn = `${MARK}${bodies.size}\n`;
    bodies.set(standIn, { text, isActive });
    script += source.slice(done, start) + standIn;
    done = end + 1;
  }
  script += source.slice(done);
  // Between backticks, a backtick in a body would end the command.
  return script.includes("`") ? whole : { script, bodies };
}
