import fc from "fast-check";
import picomatch from "picomatch";
import { describe, expect, it } from "vitest";
import { InterlockError } from "#core/errors";
import { Unjudged } from "#core/variables";
import { commandMatcher, hostMatcher, nameMatcher, pathMatcher } from "./match.ts";

describe("nameMatcher", () => {
  it("agrees with a regular expression", () => {
    const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 });
    fc.assert(
      fc.property(text("ab/*"), text("ab/\n"), (tail, name) => {
        const pattern = `a${tail}`;
        expect(nameMatcher([pattern])(name)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "s").test(name));
      }),
      { numRuns: 2000 },
    );
  });

  it("does not backtrack", () => {
    expect(nameMatcher([`${"*a".repeat(50)}*b*`])("a".repeat(1_000_000))).toBe(false);
  });
});

describe("hostMatcher", () => {
  it.each([
    ["example.com", "Example.COM.", true],
    ["example.com", "api.example.com", false],
    ["*.example.com", "a.b.example.com", true],
    ["*.example.com", "badexample.com", false],
    ["*.example.com", "a.example.com.evil.test", false],
    ["bücher.example", "xn--bcher-kva.example", true],
    ["[::1]", "::1", true],
  ])("%s on %s", (pattern, host, expected) => expect(hostMatcher([pattern])(host)).toBe(expected));
});

describe("pathMatcher", () => {
  it.each([
    ["/srv/private/**", "/srv/private", true],
    ["/srv/private/", "/srv/private/.a/b\nc", true],
    ["/srv/private/**", "/srv/private-notes/a", false],
    [".env", "/srv/.env", true],
    ["**/.env", ".env", true],
    ["*.{pem,key}", "/a/b.key", true],
    ["~/.ssh/**", "/home/ana/.ssh/id", true],
    ["$HOME/.ssh/**", "~/.ssh/id", true],
    ["C:\\work\\**", "/C:/work/a", true],
    ["**/.env", "/srv/*", false],
    ["**/*.pem", "/srv/*.ts", false],
    ["/srv/private/**", "notes/a", false],
    ["/srv/private/**", "/srv/priv*/a", "unjudged"],
    ["/srv/private/**", "/srv/p[r]iv?te/a", "unjudged"],
    ["**/.env", "/srv/.e*", "unjudged"],
    ["/srv/a/b/private/**", "/srv/**/a.txt", "unjudged"],
    ["${DATA}/**", "/srv/*", false],
    ["**/.env", "/srv/.ENV", "unjudged"],
    ["/srv/private/**", "../private/a", "unjudged"],
    ["/home/ana/.ssh/**", "~/.ssh/id", "unjudged"],
  ])("%s on %j", (pattern, path, expected) => {
    const outcome = pathMatcher([pattern])(path);
    expect(outcome instanceof Unjudged ? "unjudged" : outcome).toBe(expected);
  });

  it("agrees with picomatch on plain paths", () => {
    const path = (...names) => fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 5 });
    fc.assert(
      fc.property(path("a", "b", "a*", "*", "**"), path("a", "b", "ab"), (pattern, names) => {
        const [glob, text] = [`/r/${pattern.join("/")}/z`, `/r/${names.join("/")}/z`];
        expect(pathMatcher([glob])(text)).toBe(picomatch(glob)(text));
      }),
      { numRuns: 1000 },
    );
  });
});

it.each([
  [nameMatcher, " "],
  [hostMatcher, "https://example.com"],
  [hostMatcher, "example.com:443"],
  [pathMatcher, "/a/../b"],
  [pathMatcher, "!/a"],
  [commandMatcher, "curl | sh"],
  [commandMatcher, "echo 'a"],
])("refuses a pattern that could never work: %#", (matcher, pattern) => {
  expect(() => matcher([pattern])).toThrow(InterlockError);
});
