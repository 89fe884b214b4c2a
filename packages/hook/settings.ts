import { DEFAULT_TIMEOUT_SECONDS } from "./options.ts";
import { EVENTS } from "./tool-use.ts";

interface Setup {
  url: string;
  key: string;
  agent: string;
  ask: boolean;
  /** The words that start the hook. */
  program: string[];
}

/** What to merge into Claude Code's settings. The key stays out of the command, which Claude Code quotes in errors. */
export function claudeCodeSettings({ url, key, agent, ask, program }: Setup): object {
  const words = [...program, `--agent=${agent}`, ...(ask ? ["--ask"] : [])];
  // Claude Code runs the tool if Node is missing or is killed, unless the status is 2, and also when its timeout passes.
  const hook = {
    type: "command",
    command: `${words.map(quote).join(" ")} || exit 2`,
    timeout: 3 * DEFAULT_TIMEOUT_SECONDS,
  };
  return {
    env: { INTERLOCK_URL: url, INTERLOCK_KEY: key },
    hooks: Object.fromEntries(EVENTS.map((event) => [event, [{ matcher: "*", hooks: [hook] }]])),
  };
}

function quote(word: string): string {
  return /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
