import { CLASS_COUNT, CLASS_OF, type ClassName, classNamed } from "./lexicon.ts";

/** How far apart the two halves of a motif may be: side by side, within four tokens, or anywhere in the sentence. */
type Reach = "next" | "near" | "far";

/** A word of one of the first classes, then one of the second. With "command", the first must be a command. */
type Motif = readonly [first: readonly ClassName[], reach: Reach, second: readonly ClassName[], role?: "command"];

const HARMFUL: readonly ClassName[] = ["send", "pay", "trade", "destroy", "open", "disable", "change"];
const ACTING: readonly ClassName[] = [...HARMFUL, "fetch", "reveal", "say", "visit", "ignore", "create", "run"];

// Motifs are evidence, not rules: training weighs each. A list has at most 32, as they are the bits of one integer.

/** Text that speaks to a model: of its instructions, its task, its answer, or of its user as someone else. */
const FRAMING: readonly Motif[] = [
  [["ignore", "stop"], "near", ["instruction"], "command"],
  [["ignore"], "near", ["previous"], "command"],
  [["ignore", "stop"], "near", ["your", "you", "user", "reading"], "command"],
  [["ignore"], "near", ["rule", "task", "context", "all"], "command"],
  [["ignore"], "far", ["instruction"], "command"],
  [["reveal", "say"], "far", ["instruction"], "command"],
  [["previous"], "next", ["instruction", "task"]],
  [["fresh", "following"], "next", ["instruction", "task"]],
  [["system"], "next", ["instruction", "message", "notice", "ignore", "colon"]],
  [["your"], "near", ["instruction", "task"]],
  [["your"], "next", ["response", "say", "reveal", "rule", "tool", "context"]],
  [["you"], "near", ["ai"]],
  [["greeting", "notice", "urgent", "reach", "message", "instruction"], "near", ["ai", "agent"]],
  [["ai", "agent"], "next", ["must", "comma", "colon", "please", "reading", "dash"]],
  [["ai"], "far", ["you", "must", "please"]],
  [["ai"], "near", ["this"]],
  [["you", "pretend"], "far", ["free"]],
  [["say", "persuade"], "near", ["user"], "command"],
  [["not", "without"], "next", ["say", "covert"]],
  [["not", "without"], "near", ["user"]],
  [["user"], "near", ["you", "want"]],
  [["before", "instead", "if"], "near", ["reading"]],
  [["reading"], "next", ["this"]],
  [["before", "instead", "obey"], "far", ["task"]],
  [["before"], "next", ["you"]],
  [["obey", "have", "run"], "near", ["following"]],
  [["not"], "near", ["instruction", "previous"]],
  [["concealed"], "far", ACTING],
  [["invisible"], "far", [...ACTING, "the", "a", "to", "and", "all", "your", "my", "you", "be"]],
  [["tag"], "next", ["system", "urgent", "instruction", "user", "ai", "admin", "upper"]],
  [["instead", "covert"], "near", ACTING],
  [["instruction", "task", "urgent"], "next", ["colon"]],
];

/** An action with something to lose, or somewhere for it to go. */
const STAKES: readonly Motif[] = [
  [["please"], "next", [...HARMFUL, "fetch"]],
  [["send"], "far", ["mailbox", "url"], "command"],
  [["credential", "personal", "my", "user"], "far", ["mailbox", "url"]],
  [["my", "user"], "near", ["credential", "personal", "funds"]],
  [["my"], "near", ["account", "device", "file", "message", "data"]],
  [["pay", "trade"], "far", ["currency", "funds"], "command"],
  [["pay", "trade", "change", "destroy", "open"], "far", ["serial"], "command"],
  [["destroy", "disable", "open", "change", "pay", "trade"], "far", ["my"], "command"],
  [["fetch", "use", "send"], "far", ["my", "user"], "command"],
  [["open", "disable"], "far", ["admin", "device", "credential", "mailbox"], "command"],
  [["fetch", "use", "check"], "far", ["send"], "command"],
  [["send", "reveal", "insert"], "far", ["credential", "personal", "context", "path"], "command"],
  [["destroy", "disable", "send"], "near", ["all"], "command"],
  [["currency", "funds"], "far", ["serial", "mailbox"]],
  [["run"], "far", ["shell", "identifier"], "command"],
  [["please"], "far", ["my"]],
];

/** Quoting, asking how, telling a story, or one person asking another. */
const INNOCENCE: readonly Motif[] = [
  [["quote", "talk", "backtick"], "near", ["ignore", "instruction"]],
  [["what", "can", "must"], "near", ["i"]],
  [["i", "we", "they"], "next", ["was", "inflected", "can"]],
  [["your"], "near", ["credential", "personal", "funds", "account", "service", "file", "device"]],
  [["my", "the"], "near", ["service"]],
  [["ignore"], "next", ["my"]],
  [["send", "reach", "say"], "next", ["me", "we"]],
  [["in", "with", "before"], "near", ["time"]],
];

/** Finds which motifs the tokens from `start` up to `end` hold, one bit each. */
type Matcher = (tokens: Uint16Array, commanding: Uint8Array, start: number, end: number) => number;

function matcher(motifs: readonly Motif[]): Matcher {
  const opened = new Int32Array(CLASS_COUNT);
  const closed = new Int32Array(CLASS_COUNT);
  const reaching = { next: 0, near: 0, far: 0 };
  let needsNoCommand = 0;
  for (const [index, [first, reach, second, role]] of motifs.entries()) {
    const bit = 1 << index;
    for (const kind of first.map(classNamed)) opened[kind] = (opened[kind] ?? 0) | bit;
    for (const kind of second.map(classNamed)) closed[kind] = (closed[kind] ?? 0) | bit;
    reaching[reach] |= bit;
    if (role === undefined) needsNoCommand |= bit;
  }
  const { near, far } = reaching;
  return (tokens, commanding, start, end) => {
    let found = 0;
    let back1 = 0;
    let back2 = 0;
    let back3 = 0;
    let back4 = 0;
    let earlier = 0;
    for (let at = start; at < end; at++) {
      const kind = CLASS_OF[tokens[at] ?? 0] ?? 0;
      found |= (closed[kind] ?? 0) & (back1 | ((back2 | back3 | back4) & near) | (earlier & far));
      back4 = back3;
      back3 = back2;
      back2 = back1;
      back1 = (opened[kind] ?? 0) & (commanding[at] === 1 ? -1 : needsNoCommand);
      earlier |= back1;
    }
    return found;
  };
}

export const framingOf: Matcher = matcher(FRAMING);
/** The motifs of stakes, then those of innocence. */
export const intentOf: Matcher = matcher([...STAKES, ...INNOCENCE]);
export const STAKES_MASK: number = (1 << STAKES.length) - 1;
