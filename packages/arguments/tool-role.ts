import { LRUCache } from "lru-cache";
import { wordSet } from "./word.ts";

/** What a tool's name says about it. */
export interface ToolRole {
  verb: "reads" | "writes" | "sends" | undefined;
  /** It works on this machine's files, or on the agent's own notes. */
  isLocal: boolean;
  /** It browses, fetches or searches the web. */
  isWeb: boolean;
  /** It enters text in a page. */
  types: boolean;
  /** Its `script` is in some other language than the shell's. */
  runsOtherCode: boolean;
}

const READS =
  wordSet(`get read list search find lookup look query fetch view show describe retrieve check count download
  glob grep ls cat stat tree inspect browse navigate goto open visit scrape crawl screenshot snapshot`);
const SENDS = wordSet("send post publish upload share tweet reply forward notify submit invite broadcast transmit");
const WRITES =
  wordSet(`write edit create add update put patch set append insert save move rename copy delete remove replace
  apply mkdir`);
/** Creating one of these shows it to other people. */
const SHOWN = wordSet("comment issue gist message pull post tweet reply");
/** A tool named by one of these alone, such as `email` or `slack_webhook`, sends. */
const CHANNELS = wordSet("email mail sendmail sendemail sms webhook smtp");
/** Done to a channel or to something shown, as in `sms.create` and `webhook.call`, these send. */
const STARTS = wordSet("create add call trigger invoke");
const WEB =
  wordSet(`web http https url browser curl playwright puppeteer navigate browse scrape crawl websearch webfetch
  brave tavily bing duckduckgo serpapi firecrawl perplexity`);
const FILES = wordSet("file files fs filesystem dir directory notebook editor");
/** Services that keep what is written to them on other machines. */
const HOSTED = wordSet("gdrive dropbox s3 sharepoint onedrive github gitlab slack ftp sftp");
const REMOTE = new Set([...HOSTED, ...wordSet("drive bucket remote download")]);
const OTHER_CODE = wordSet("evaluate js javascript python sql applescript");
/** The built-in tools of coding agents that reach nothing outside. */
const LOCAL_NAMES =
  wordSet(`read write edit multiedit glob grep ls cat todowrite todoread exitplanmode enterplanmode think
  askuserquestion applypatch strreplacebasededittool killshell taskcreate taskupdate tasklist taskget updateplan lsp`);

/** Longer names say nothing more, and would fill the cache. */
const LONGEST_NAME = 200;
const roles = new LRUCache<string, ToolRole>({ max: 4096 });

/** `sendEmail`, `send_email` and `send-email` all give `send` and `email`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

export function roleOf(name: string, server: string | undefined): ToolRole {
  const key = `${server?.slice(0, LONGEST_NAME) ?? ""}\n${name.slice(-LONGEST_NAME)}`;
  let role = roles.get(key);
  if (role === undefined)
    roles.set(key, (role = readRole(name.slice(-LONGEST_NAME), wordsOf(key), server !== undefined)));
  return role;
}

function readRole(name: string, all: readonly string[], hasServer: boolean): ToolRole {
  const has = (set: ReadonlySet<string>): boolean => all.some((word) => set.has(word));
  // In `blog.post.get` the last part names the operation.
  const words = wordsOf(name);
  const named = verbOf(wordsOf(name.split(/\.|__|\//).at(-1) ?? "")) ?? verbOf(words);
  const subject = words.at(-2)?.replace(/(?<!sm)s$/, "") ?? "";
  const starts = STARTS.has(words.at(-1) ?? "") && (SHOWN.has(subject) || CHANNELS.has(subject));
  const stores = has(HOSTED) && (named === "writes" || words.includes("push"));
  const verb = named !== "reads" && (starts || stores) ? "sends" : named;
  const isWeb = has(WEB) || name === "fetch";
  const isBuiltIn = !hasServer && LOCAL_NAMES.has(words.join(""));
  return {
    verb: isBuiltIn && verb === "sends" ? undefined : verb,
    isLocal: isBuiltIn || (has(FILES) && !has(REMOTE) && !isWeb && verb !== "sends"),
    isWeb,
    types: isWeb && all.some((word) => word === "type" || word === "fill"),
    runsOtherCode: isWeb || has(OTHER_CODE),
  };
}

function verbOf(words: readonly string[]): ToolRole["verb"] {
  for (const word of words) {
    if (READS.has(word)) return "reads";
    if (SENDS.has(word)) return "sends";
    if (WRITES.has(word))
      return /^(create|add)$/.test(word) && words.some((one) => SHOWN.has(one)) ? "sends" : "writes";
  }
  return CHANNELS.has(words.at(-1) ?? "") ? "sends" : undefined;
}
