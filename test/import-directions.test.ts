import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "#core/package-root";

const IMPORT = /^(?:import|export) (type )?(?:[^;"]* from )?"([^"]+)"|\bimport\(["`]([^"`]+)["`]\)/gm;

/** A file of ours by its path from the root, or a dependency by its name. */
function locate(specifier: string, from: string) {
  if (specifier.startsWith(".")) return join(dirname(from), specifier).replace(/\.js$/, ".ts");
  if (specifier.startsWith("#proto/")) return `packages/proto/gen/interlock/v1/${specifier.slice(7)}_pb.ts`;
  if (/^#(services|deploy|test)\//.test(specifier)) return `${specifier.slice(1)}.ts`;
  return specifier.startsWith("#") ? `packages/${specifier.slice(1)}.ts` : specifier;
}

const sources = globSync("{packages,services,deploy}/**/*.{ts,tsx}", { cwd: PACKAGE_ROOT, ignore: "**/*.test.*" });
const imports = sources.flatMap((from) =>
  [...readFileSync(join(PACKAGE_ROOT, from), "utf8").matchAll(IMPORT)].map(([, typeOnly, fixed, dynamic]) => ({
    from,
    to: locate((fixed ?? dynamic)!, from),
    loads: typeOnly === undefined,
  })),
);

test("a service is imported only by itself and by `serve`", () => {
  const folderOf = (path: string) => path.split("/", 2).join("/");
  const crossing = imports.filter(({ from, to }) => to.startsWith("services/") && folderOf(from) !== folderOf(to));
  expect(crossing.map(({ from }) => from)).toEqual(["deploy/serve.ts"]);
});

test("only commands import deploy/", () => {
  const outside = imports.filter(({ from, to }) => to.startsWith("deploy/") && !from.startsWith("deploy/"));
  expect(outside.filter(({ from }) => !from.startsWith("packages/cli/commands/"))).toEqual([]);
});

test("what is shipped loads neither test code nor a development dependency", () => {
  const { devDependencies } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const entries = sources.filter((path) => /^(services\/.*\/main|packages\/(cli\/main|sdk\/index))\.ts$/.test(path));
  const unshipped = ["test", ...Object.keys(devDependencies)];
  expect(loadedBy(entries).filter((path) => unshipped.some((name) => `${path}/`.startsWith(`${name}/`)))).toEqual([]);
});

test("interlock/sdk loads no server code", () => {
  const loaded = loadedBy(["packages/sdk/index.ts"]);
  const server = /^(services|deploy|packages\/(runtime|db|engine|cel|injection|journal)|pg|fastify|pino)(\/|$)/;
  expect(loaded).toContain("packages/core/errors.ts");
  expect(loaded.filter((path) => server.test(path))).toEqual([]);
});

function loadedBy(entries: string[]) {
  const loaded = new Set(entries);
  for (const path of loaded) for (const { from, to, loads } of imports) if (from === path && loads) loaded.add(to);
  return [...loaded];
}
