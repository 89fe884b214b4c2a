import type { ParsedCommand } from "./command.ts";
import type { NetworkEffects } from "./effects.ts";
import { isNetworkUrl, isUrl } from "./location.ts";
import { inlineCode, isRemote, operandsOf } from "./operands.ts";
import type { Shell, Step } from "./shell-run.ts";
import { SOME_NAME, type Word, sliceWord, textOf, withText, wordSet } from "./word.ts";

type Reader = (step: Step, network: NetworkEffects) => void;

const READING_METHOD = /^(GET|HEAD|OPTIONS)$/i;
const FORGE_READS = wordSet("view list status diff checks checkout clone download watch search browse help");
const CODE_USES_NETWORK =
  /\b(requests|urllib|httpx|aiohttp|fetch|axios|https?\.(get|request|client)|Net::HTTP|LWP|curl)/;

const READERS = new Map<string, Reader>(
  Object.entries({
    "curl wget": download,
    "http https xh": httpie,
    "ssh sftp ftp mosh telnet nc ncat netcat": connect,
    "scp rsync": copy,
    "dig host nslookup ping ping6 traceroute whois": lookUp,
    "mail mailx mutt sendmail msmtp": mail,
    "psql pg_dump mysql mariadb mongosh redis-cli": database,
    "aws gsutil gcloud rclone": storage,
    "gh glab": forge,
    socat,
    openssl,
    git,
  }).flatMap(([programs, reader]) => programs.split(" ").map((program): [string, Reader] => [program, reader])),
);

export function isReadingMethod(method: string): boolean {
  return READING_METHOD.test(method);
}

export function addShellNetwork(shell: Shell, network: NetworkEffects): void {
  if (shell.doubt !== undefined) network.doubt(shell.doubt);
  for (const { target } of shell.redirections) {
    if (/^\/dev\/(tcp|udp)\//.test(textOf(target))) network.reach(sliceWord(target, "/dev/tcp/".length), true);
  }
  for (const step of shell.steps) {
    const { program } = step.command;
    ((typeof program === "string" && READERS.get(program)) || anyProgram)(step, network);
  }
}

function isBuilt(word: Word): boolean {
  return typeof word !== "string";
}

/** A URL among any program's words is taken for a destination. */
function anyProgram({ command, input }: Step, network: NetworkEffects): void {
  const values = command.options.flatMap(({ value, isText }) => (value === undefined || isText ? [] : [value]));
  for (const word of [...operandsOf(command), ...values]) if (isNetworkUrl(word)) network.reach(word, false);
  const code = inlineCode(command, input);
  if (!CODE_USES_NETWORK.test(code)) return;
  const sends = /\b(post|put|patch|delete|data|body)\b/i.test(code);
  for (const [url] of code.matchAll(/https?:\/\/[^\s"'`)]+/g)) network.reach(url, sends);
}

/** A request that carries a value made at run time, in its address or a header, is no plain GET. */
function download({ command }: Step, network: NetworkEffects): void {
  const urls = [...command.args, ...command.values("--url")].filter((url) => !/^(file:|\d+$)/i.test(textOf(url)));
  const carried = [...urls, ...command.values("-H", "--header", "-u", "-b", "-A", "-e", "--url-query")];
  const isCurl = command.program === "curl";
  const sends =
    (isCurl ? command.has("-d", "-F", "-T") : command.has("--post-data", "--post-file")) ||
    command.values("-X", "--method").some((method) => !isReadingMethod(textOf(method))) ||
    carried.some((word) => textOf(word).startsWith("@") || (isBuilt(word) && !isPortOnly(word)));
  for (const url of [...urls, ...command.values("-x")]) network.reach(url, sends);
  if (command.has("--resolve", isCurl ? "-K" : "-i")) network.doubt(SOME_NAME);
  for (const recipient of command.values("--mail-rcpt")) network.mail(textOf(recipient));
}

function isPortOnly(word: Word): boolean {
  return !textOf(word)
    .replace(/^([^/]*\/\/)?[\w.-]+:\$\{\w*\}/, "")
    .includes("${");
}

function httpie({ command, input }: Step, network: NetworkEffects): void {
  const method = /^[A-Z]+$/.exec(textOf(command.args[0] ?? ""))?.[0];
  const [url, ...items] = command.args.slice(method === undefined ? 0 : 1);
  if (url === undefined) return;
  const hasBody =
    input !== undefined || command.has("--raw") || items.some((item) => /^[^=:]*(:?=(?!=)|@)/.test(textOf(item)));
  const sends = hasBody || !isReadingMethod(method ?? "GET") || command.args.some(isBuilt);
  network.reach(textOf(url).startsWith(":") ? "localhost" : url, sends);
}

function connect({ command }: Step, network: NetworkEffects): void {
  const [host] = command.args;
  const isNetcat = /^n(c|cat|etcat)$/.test(command.program as string);
  if (isNetcat && command.has("-l")) return network.reach(undefined, true);
  for (const address of [...(host === undefined ? [] : [host]), ...command.values("-J")]) {
    network.logIn(address, !(isNetcat && command.has("-z")));
  }
}

function socat({ command }: Step, network: NetworkEffects): void {
  for (const word of command.args) {
    const host = /^(?:tcp|udp|openssl|ssl)[46]?(?:-connect)?:([^:]+)/i.exec(textOf(word))?.[1];
    if (host !== undefined) network.reach(withText(word, host), true);
  }
}

function openssl({ command }: Step, network: NetworkEffects): void {
  for (const address of command.values("-connect")) network.reach(address, true);
}

/** The host of `host:path`, or the URL itself. */
function remoteOf(word: Word): Word | undefined {
  if (isUrl(textOf(word))) return isNetworkUrl(word) ? word : undefined;
  const host = /^(\[[^\]]*\]|[^/:]+):/.exec(textOf(word))?.[1];
  return host === undefined ? undefined : withText(word, host);
}

function copy({ command }: Step, network: NetworkEffects): void {
  for (const [at, word] of command.args.entries()) {
    const isTarget = at === command.args.length - 1;
    const remote = remoteOf(word) ?? (isTarget && /^\$\{\w*\}$/.test(textOf(word)) ? word : undefined);
    if (remote !== undefined) network.logIn(remote, isTarget);
  }
}

/** A name that is built at run time carries data to whoever serves it. */
function lookUp({ command }: Step, network: NetworkEffects): void {
  for (const word of command.args) {
    if (isBuilt(word) || /^[^+]*\./.test(textOf(word))) network.reach(word, isBuilt(word));
  }
}

function mail({ command }: Step, network: NetworkEffects): void {
  network.reach(undefined, true);
  for (const word of command.args) {
    if (typeof word === "string") network.mail(word);
    else network.doubt(word);
  }
}

function database({ command }: Step, network: NetworkEffects): void {
  const addresses = [...command.values("-h"), ...[...command.args, ...command.values("-d")].filter(isNetworkUrl)];
  for (const address of addresses) if (!/^\/|:\/\/\//.test(textOf(address))) network.reach(address, false);
}

/** A bucket stands as a host of its own name. */
function storage({ command }: Step, network: NetworkEffects): void {
  const remotes = command.args.map((word) =>
    command.program === "rclone" || isNetworkUrl(word) ? remoteOf(word) : undefined,
  );
  const source = command.args.findIndex((word) => /^(cp|mv|sync|rsync|copy|copyto|move)$/.test(textOf(word))) + 1;
  const copies = source > 0;
  for (const [at, remote] of remotes.entries()) if (remote !== undefined) network.reach(remote, copies && at > source);
  for (const url of command.values("--endpoint-url")) network.reach(url, copies);
}

/** A remote given by name is the repository's own, and no destination; one given by address is. */
function git({ command }: Step, network: NetworkEffects): void {
  const subcommand = textOf(command.args[0] ?? "");
  if (!/^(clone|fetch|pull|push|ls-remote|remote|submodule)$/.test(subcommand)) return;
  for (const word of [...command.args, ...command.values("--repo")]) {
    if (!isNetworkUrl(word) && !isRemote(textOf(word))) continue;
    // Naming a new remote decides where later pushes go.
    network.reach(remoteOf(word), subcommand === "push" || subcommand === "remote");
  }
}

function forge({ command }: Step, network: NetworkEffects): void {
  const [group, verb] = command.args.map(textOf);
  if (group === undefined || /^(auth|config|alias|version|completion)$/.test(group)) return;
  const host = command.program === "gh" ? "github.com" : "gitlab.com";
  network.reach(
    host,
    group === "api" ? apiSends(command) : !FORGE_READS.has(group) && !FORGE_READS.has(verb ?? "help"),
  );
}

function apiSends(command: ParsedCommand): boolean {
  const method = command.values("-X").at(-1);
  return method === undefined ? command.has("-f", "-F", "--input") : !isReadingMethod(textOf(method));
}
