import { posix } from "node:path";
import { unescape } from "node:querystring";
import { type Known, Unjudged } from "#core/variables";
import { RuntimeWord, type Word, textOf } from "./word.ts";

/** PATH_MAX on Linux. No longer path can be opened, and the bound keeps matching cheap. */
export const LONGEST_PATH = 4096;

const UNCLEAR_HOST = new Unjudged("a destination cannot be read as a host");
const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** Browsers and most HTTP clients forgive missing or backward slashes after these. */
const WEB_SCHEME = /^(https?|wss?|ftp):/i;

/** `C:\work` becomes `/C:/work`. */
export function withSlashes(path: string): string {
  if (!path.includes("\\") && path[1] !== ":") return path;
  return path.replaceAll("\\", "/").replace(/^([a-z]):\//i, (_, drive: string) => `/${drive.toUpperCase()}:/`);
}

/** Absolute where the folder is, without `.`, `..` or doubled slashes. A home folder stays `~`. */
export function resolvePath(folder: Word, path: Word): Word {
  const text = textOf(path);
  const standsAlone = folder === "" || /^(\/|~|\$\{)/.test(text);
  const resolved = normalise(standsAlone ? text : `${textOf(folder)}/${text}`);
  const known = typeof path === "string" && (standsAlone || typeof folder === "string");
  return known ? resolved : new RuntimeWord(resolved, false, false);
}

function normalise(path: string): string {
  if (!/^~[^/]|(^|\/)\.\.?(\/|$)|\/\/|\/$/.test(path)) return path;
  const named = path.replace(/^~root(?=\/|$)/, "/root").replace(/^~(?=[a-z_][\w-]*(\/|$))/, "/home/");
  // Going up from a home folder leads among the other homes.
  const normal = named.startsWith("~/")
    ? posix.normalize(`/home/${named}`).replace(/^\/home\/~/, "~")
    : posix.normalize(named);
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

export function isUrl(text: string): boolean {
  return SCHEME.test(text) || WEB_SCHEME.test(text);
}

export function isNetworkUrl(word: Word): boolean {
  return isUrl(textOf(word)) && !/^(file|sqlite|unix):/i.test(textOf(word));
}

export function pathOfFileUrl(text: string): string | undefined {
  const path = /^file:(?:\/\/[^/]*)?(\/[^?#]*)/i.exec(text)?.[1];
  return path === undefined ? undefined : unescape(path);
}

/** The host of a URL, or of `user@host:port/path` without a scheme, as the client would reach it. */
export function hostOf(address: Word): Known<string> {
  const text = textOf(address).trim();
  const rest = WEB_SCHEME.test(text) ? text.replace(/^\w+:[/\\]*/, "") : text.replace(SCHEME, "").replace(/^\/\//, "");
  const authority = (/^[^/?#]*/.exec(rest)?.[0] ?? "").replace(/:\$\{\w*\}$/, "");
  if (typeof address !== "string" && authority.includes("${")) return address;
  // Clients disagree on where a backslash ends the host.
  if (authority.includes("\\")) return UNCLEAR_HOST;
  const host = URL.parse(`http://${authority}`)?.hostname.replace(/\.$|^\[(.*)\]$/, "$1");
  return host !== undefined && /^[\w.:-]+$/.test(host) ? host : UNCLEAR_HOST;
}

export function isLoopback(host: Known<string>): boolean {
  return typeof host === "string" && /^(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|::1)$|\.localhost$/.test(host);
}

/** The addresses in `Ana <ana@example.org>, bo@example.org`, in lower case. */
export function mailAddresses(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[\s,;<>()"?&=:]+/)
    .filter((piece) => piece.indexOf("@") > 0 && !piece.endsWith("@"));
}
