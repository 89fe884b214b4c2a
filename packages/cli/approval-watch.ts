import { createInterface } from "node:readline";
import { samePerson } from "#approvals/roster";
import { InterlockError } from "#core/errors";
import { AccessService } from "#proto/access";
import { type Approval, ApprovalSchema, ApprovalService } from "#proto/approvals";
import { describeApproval } from "./approval-text.ts";
import { type JsonOption, print, printLine } from "./output.ts";
import { call, interlock } from "./remote.ts";
import { visible } from "./terminal.ts";

const { getApproval, answerApproval } = ApprovalService.method;

const CHOICES = new Map(
  Object.entries({ approve: "a y yes", deny: "d n no", skip: "s", quit: "q" }).flatMap(([choice, others]) =>
    [choice, ...others.split(" ")].map((word) => [word, choice]),
  ),
);

export interface WatchOptions extends JsonOption {
  approver?: string;
}

/** Shows each pending approval and asks for its answer. With `--json` it only prints them, one a line. */
export async function watch(options: WatchOptions): Promise<void> {
  // Later outages are waited out, but a wrong address or key should show at once.
  const caller = await call(AccessService.method.getCaller, {});
  if (!options.json && caller.role === "approver" && (caller.email ?? options.approver) === undefined) {
    throw new InterlockError("invalid", "this is a bot's key: name the member who answers with --approver");
  }
  const keyboard = options.json ? undefined : new Keyboard();
  if (keyboard !== undefined) printLine("Waiting for approvals. Ctrl-C stops.");
  try {
    for await (const { id } of (await interlock()).pendingApprovals({ signal: keyboard?.ended })) {
      // Read again for the parameters' exact text.
      const approval = await call(getApproval, { id });
      if (approval.state !== "pending") continue;
      print(options, ApprovalSchema, approval, () => `\n${describeApproval(approval)}\n`);
      if (keyboard === undefined) continue;
      if (awaits(approval, options.approver)) await ask(approval, options.approver, keyboard);
      else printLine("This one waits for someone else.");
    }
  } finally {
    keyboard?.close();
  }
}

function awaits({ canAnswer, groups }: Approval, approver: string | undefined): boolean {
  if (approver === undefined) return canAnswer === true;
  return groups.some(
    ({ eligible, answers }) =>
      eligible.some((person) => samePerson(person, approver)) &&
      !answers.some((given) => samePerson(given.approver, approver)),
  );
}

/** The question stays up even if someone else settles it, so that no keystroke lands on the next approval. */
async function ask({ id, agent, tool }: Approval, approver: string | undefined, keyboard: Keyboard): Promise<void> {
  const what = visible(`${tool?.name} by ${agent?.name}`);
  for (;;) {
    const line = await keyboard.ask(`${what}: [a]pprove, [d]eny or [s]kip, then any comment: `);
    const [, word = "", comment] = /^\s*(\S*)\s*(.*)$/s.exec(line ?? "quit") ?? [];
    const choice = CHOICES.get(word.toLowerCase());
    if (choice === undefined) continue;
    if (choice === "quit") return keyboard.close();
    if (choice === "skip") return;
    try {
      const { state } = await call(answerApproval, { id, answer: choice, comment: comment || undefined, approver });
      return printLine(state === "pending" ? "Recorded. It needs more answers." : `The approval is ${state}.`);
    } catch (error) {
      if (!(error instanceof InterlockError)) throw error;
      printLine(`Not confirmed: ${visible(error.message)}`);
      if (!error.retryable && error.code !== "invalid") return;
    }
  }
}

/** Lines from standard input. In a terminal, what was typed before a question never answers it. */
class Keyboard {
  readonly #lines = createInterface({ input: process.stdin, output: process.stdout });
  readonly #ending = new AbortController();
  readonly #piped: string[] = [];
  #take: ((line: string | undefined) => void) | undefined;
  #closed = false;
  /** Aborted once no more answers can come. */
  readonly ended: AbortSignal = this.#ending.signal;

  constructor() {
    this.#lines.on("line", (line) => {
      if (this.#take !== undefined) this.#hand(line);
      else if (!process.stdin.isTTY) this.#piped.push(line);
    });
    this.#lines.on("close", () => {
      this.#closed = true;
      this.#hand(undefined);
      if (this.#piped.length === 0) this.#ending.abort();
    });
  }

  /** Undefined at the end of the input. */
  async ask(question: string): Promise<string | undefined> {
    if (this.#closed || this.#piped.length > 0) {
      printLine(question);
      if (this.#closed && this.#piped.length <= 1) this.#ending.abort();
      return this.#piped.shift();
    }
    this.#lines.setPrompt(question);
    if (this.#lines.terminal) this.#lines.write(null, { ctrl: true, name: "u" });
    this.#lines.prompt();
    return new Promise((resolve) => (this.#take = resolve));
  }

  close(): void {
    this.#ending.abort();
    this.#lines.close();
  }

  #hand(line: string | undefined): void {
    this.#take?.(line);
    this.#take = undefined;
  }
}
