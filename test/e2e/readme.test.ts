import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "#core/package-root";
import { cleanEnvironment } from "#test/support/cli";
import { examplesIn, runExample } from "#test/support/doc-examples";
import { sharedInterlock } from "#test/support/interlock";

const README = "../README.md";

test("the quick start does what it says, under the Recommended policy", async () => {
  const org = await (await sharedInterlock()).newOrg();
  await org.cli(["policy", "apply", join(PACKAGE_ROOT, "policies/recommended.yaml")]);
  const script = `npx() { shift; node dist/packages/cli/main.js "$@"; }\n${examplesIn(README, "bash")[0]}`;
  const env = { ...cleanEnvironment(), INTERLOCK_URL: org.url, INTERLOCK_KEY: org.key };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", script], { cwd: PACKAGE_ROOT, env, encoding: "utf8" });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout).toMatch(/\ballow\b.*require_approval.*orders\.discount.*Verified/s);
  expect(await runExample(examplesIn(README, "js")[0], org)).toBe("Took off 40");
});

test("every link between pages leads somewhere, and the README reaches every page", () => {
  const docs = readdirSync(join(PACKAGE_ROOT, "docs")).map((name) => join(PACKAGE_ROOT, "docs", name));
  const linksOf = (page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    );
  const fromReadme = linksOf(join(PACKAGE_ROOT, "README.md"));
  const all = [...fromReadme, ...docs.filter((page) => page.endsWith(".md")).flatMap(linksOf)];
  expect(all.filter((target) => !existsSync(target))).toEqual([]);
  expect(docs.filter((page) => !fromReadme.includes(page))).toEqual([]);
});
