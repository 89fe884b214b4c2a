import type { Arguments, Command, Known } from "#core/variables";
import type { ActionType } from "#core/vocabulary";
import { type Json, type JsonObject, isObject, member } from "#json/value";
import { FileEffects, NetworkEffects } from "./effects.ts";
import { hostOf, isLoopback, isNetworkUrl, isUrl, pathOfFileUrl, resolvePath, withSlashes } from "./location.ts";
import { type Parameters, sortParameters } from "./parameters.ts";
import { addShellFiles, looksLikePath } from "./shell-files.ts";
import { addShellNetwork, isReadingMethod } from "./shell-network.ts";
import type { Shell } from "./shell-run.ts";
import { readShell } from "./shell.ts";
import { type ToolRole, roleOf } from "./tool-role.ts";
import type { Word } from "./word.ts";

/** The parts of an action that its arguments are read from. */
export interface ArgumentSource {
  type: ActionType;
  tool: { name: string; kind?: string | undefined; server?: string | undefined };
  params: JsonObject;
  cwd?: string | undefined;
}

type Network = Pick<Arguments, "hosts" | "recipients" | "outbound" | "sends_data" | "lookup">;

const NO_SHELL: Shell = { commands: [], steps: [], redirections: [], doubt: undefined };
const HOST_NAME = /^(?:[\w-]+\.)+(?:[a-z]{2,}|\d+)(?::\d+)?$/i;
const PATCHED_FILE = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/|--- a\/)([^\t\r\n]+)/gm;

/** Each part is worked out when it is first read. A result has the commands, paths and hosts of its call. */
export class ActionArguments implements Arguments {
  readonly #action: ArgumentSource;
  #role: ToolRole | undefined;
  #parameters: Parameters | undefined;
  #shell: Shell | undefined;
  #files: Pick<Arguments, "paths" | "named_paths" | "written_paths"> | undefined;
  #network: Network | undefined;

  constructor(action: ArgumentSource) {
    this.#action = action;
  }

  get commands(): readonly Known<Command>[] {
    return this.#readShell().commands;
  }

  get paths(): readonly Known<string>[] {
    return this.#readFiles().paths;
  }

  get named_paths(): readonly Known<string>[] {
    return this.#readFiles().named_paths;
  }

  get written_paths(): readonly Known<string>[] {
    return this.#readFiles().written_paths;
  }

  get hosts(): readonly Known<string>[] {
    return this.#readNetwork().hosts;
  }

  get recipients(): readonly string[] {
    return this.#readNetwork().recipients;
  }

  get outbound(): Known<boolean> {
    return this.#isCall() && this.#readNetwork().outbound;
  }

  get sends_data(): Known<boolean> {
    return this.#isCall() && this.#readNetwork().sends_data;
  }

  get lookup(): Known<boolean> {
    return this.#isCall() && this.#readNetwork().lookup;
  }

  #isCall(): boolean {
    return this.#action.type !== "tool_result";
  }

  /** A prompt is not read for arguments: it may quote anything. */
  #params(): JsonObject {
    const { type, params } = this.#action;
    const given = type === "tool_result" ? member(params, "input") : type === "model_call" ? undefined : params;
    return isObject(given) ? given : {};
  }

  #text(...keys: string[]): string | undefined {
    const params = this.#params();
    return keys.map((key) => member(params, key)).find((value) => typeof value === "string");
  }

  #folder(): Word {
    const start = resolvePath("", withSlashes(this.#action.cwd ?? ""));
    const own = this.#text("cwd", "workdir", "working_directory", "working_dir", "workingDirectory");
    return own === undefined ? start : resolvePath(start, withSlashes(own));
  }

  #readRole(): ToolRole {
    return (this.#role ??= roleOf(this.#action.tool.name, this.#action.tool.server));
  }

  #readParameters(): Parameters {
    return (this.#parameters ??= sortParameters(this.#params(), this.#readRole().runsOtherCode));
  }

  #readShell(): Shell {
    if (this.#shell !== undefined) return this.#shell;
    // Claude Code calls its own slash commands `command` too.
    const { sources } = /^(SlashCommand|Skill)$/.test(this.#action.tool.name)
      ? { sources: [] }
      : this.#readParameters();
    return (this.#shell = sources.length === 0 ? NO_SHELL : readShell(sources, this.#folder(), this.#text("stdin")));
  }

  #readFiles(): Pick<Arguments, "paths" | "named_paths" | "written_paths"> {
    if (this.#files !== undefined) return this.#files;
    const files = new FileEffects();
    if (this.#action.tool.kind !== "http") this.#addParameterFiles(files);
    addShellFiles(this.#readShell(), files);
    return (this.#files = {
      paths: [...files.paths],
      named_paths: [...files.named],
      written_paths: [...files.written],
    });
  }

  #addParameterFiles(files: FileEffects): void {
    const { paths, places, urls, patches } = this.#readParameters();
    if (paths.length + places.length + urls.length + patches.length === 0 && !this.#readRole().isLocal) return;
    const { verb, isLocal } = this.#readRole();
    const folders = [this.#folder()];
    const writes = verb !== "reads" && verb !== "sends" && this.#text("command") !== "view";
    const add = (path: string): void => {
      const local = isUrl(path) || path.startsWith("file:") ? pathOfFileUrl(path) : path;
      if (local !== undefined) files.add(folders, withSlashes(local), writes);
    };
    paths.forEach(add);
    places.filter((place) => isLocal || (looksLikePath(place) && !place.includes("@"))).forEach(add);
    urls.filter((url) => /^file:/i.test(url)).forEach(add);
    for (const patch of patches) for (const [, path = ""] of patch.matchAll(PATCHED_FILE)) add(path);
    if (!isLocal || verb !== "reads") return;
    // A search reads the files that its pattern names; a listing only looks into the folder that its pattern starts from.
    const lists = /glob/i.test(this.#action.tool.name);
    const glob = lists
      ? this.#text("pattern")?.replace(/(?<![^/])[^/*?[{]*[*?[{].*/s, ".")
      : this.#text("glob", "include");
    if (glob !== undefined) files.add([resolvePath(this.#folder(), paths[0] ?? ".")], glob, false);
    else if (files.paths.size === 0 && this.#action.type !== "tool_result") add(".");
  }

  #readNetwork(): Network {
    if (this.#network !== undefined) return this.#network;
    const network = new NetworkEffects();
    const { type, tool } = this.#action;
    const server = addressOfServer(tool);
    let readsOnServer = false;
    if (type === "model_call") {
      if (server !== undefined) network.reach(server, true);
    } else if (!isLocalTool(tool, server, this.#readRole(), this.#readParameters())) {
      readsOnServer = !this.#addToolNetwork(network, server) && server !== undefined;
    }
    addShellNetwork(this.#readShell(), network);
    const { hosts, recipients, outbound, sendsData } = network;
    const lookup = readsOnServer && hosts.size === 1 && sendsData === false;
    return (this.#network = {
      hosts: [...hosts],
      recipients: [...recipients],
      outbound,
      sends_data: sendsData,
      lookup,
    });
  }

  /** Returns whether the tool makes a request to the web, which may go anywhere. */
  #addToolNetwork(network: NetworkEffects, server: string | undefined): boolean {
    const { name, kind } = this.#action.tool;
    const { verb, isWeb, types } = this.#readRole();
    const { urls, places, paths, recipients, emails } = this.#readParameters();
    const params = this.#params();
    const request = [params, member(params, "options"), member(params, "init"), member(params, "request")];
    const given = request.map((part) => member(part, "method")).find((value) => typeof value === "string");
    const method = given ?? (kind === "http" ? /^([A-Z]+) /.exec(name)?.[1] : undefined);
    const addresses = [...urls, ...places.filter(isUrl), ...paths.filter(isUrl)];
    const isRequest = kind === "http" || isWeb || addresses.length > 0;
    const sends = isRequest
      ? ["body", "data", "json", "payload", "form"].some((key) =>
          request.some((part) => isFilled(member(part, key))),
        ) ||
        (method === undefined
          ? verb === "sends" || (verb === "writes" && !isWeb) || /put|patch|delete/i.test(name)
          : !isReadingMethod(method))
      : verb !== "reads";

    for (const url of addresses) {
      if (/^mailto:/i.test(url)) network.mail(url);
      else if (!/^($|\/(?![/\\])|[#?.]|(file|about|data|blob):)/i.test(url)) network.reach(url, sends);
    }
    if (sends || verb !== "reads") {
      for (const text of recipients.length === 0 && verb === "sends" ? emails : recipients) network.mail(text);
    }
    if (server !== undefined) network.reach(server, sends);
    if (verb === "sends" && kind !== "http") network.reach(undefined, sends);
    else if (kind === "http" || types || (isWeb && "query" in params)) network.reach(undefined, sends);
    return isRequest;
  }
}

/** The tool's server, if it is a place on the network and not only a name, as `slack` or `acme.crm/v2` are for MCP. */
function addressOfServer({ kind, server }: ArgumentSource["tool"]): string | undefined {
  if (server === undefined || kind === "http") return server;
  const isAddress =
    kind === "mcp" ? isNetworkUrl(server) || HOST_NAME.test(server) : /^(localhost\b|\S+\.\S)/.test(server);
  return isAddress ? server : undefined;
}

/** A file tool that runs on another machine, or is handed a URL to work on, is not local, whatever its name. */
function isLocalTool(
  { kind }: ArgumentSource["tool"],
  server: string | undefined,
  { isLocal }: ToolRole,
  { urls, paths }: Parameters,
): boolean {
  if (!isLocal || kind === "http" || (server !== undefined && !isLoopback(hostOf(server)))) return false;
  return !urls.some(isNetworkUrl) && !paths.some(isNetworkUrl);
}

function isFilled(value: Json | undefined): boolean {
  if (value === undefined || value === null || value === "") return false;
  return typeof value !== "object" || Object.keys(value).length > 0;
}

/**
 * Whether a result makes its session untrusted. It does unless it is known to come from this machine: from a local
 * file tool, or from a shell command that reached no other host.
 */
export function isFromOutside(action: ArgumentSource): boolean {
  if (action.type !== "tool_result") return false;
  const { name, kind, server } = action.tool;
  const call = new ActionArguments(action);
  if (call.commands.length > 0) return !call.hosts.every(isLoopback);
  return call.hosts.length > 0 || kind === "http" || !roleOf(name, server).isLocal;
}
