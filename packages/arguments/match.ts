import { domainToASCII } from "node:url";
import { type Test, anyStarGlob, badPattern, nonEmpty } from "./glob.ts";

export { commandMatcher } from "./command-match.ts";
export { pathMatcher } from "./path-match.ts";

/** Globs on tool names, servers, agents and data classes. `*` crosses every character; nothing else is special. */
export function nameMatcher(patterns: readonly string[]): Test {
  return anyStarGlob(patterns.map(nonEmpty));
}

/** `example.com` is that host alone, and `*.example.com` every host below it. Case and a closing dot do not count. */
export function hostMatcher(patterns: readonly string[]): Test {
  const matches = anyStarGlob(patterns.map(hostPattern));
  return (host) => matches(plainHost(host));
}

function hostPattern(pattern: string): string {
  const host = plainHost(nonEmpty(pattern));
  if (/[/@\s]|^\.|^[^:]*:[^:]*$|\]:/.test(host)) {
    throw badPattern(
      "a host pattern is a name alone, with no scheme, port or path",
      'write "example.com" or "*.example.com"',
    );
  }
  return host.replace(/[^.]*[^ -~][^.]*/g, domainToASCII);
}

function plainHost(host: string): string {
  return host.toLowerCase().replace(/\.$|^\[(.*)\]$/, "$1");
}
