import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { afterAll, expect, it, vi } from "vitest";
import { defineOffline } from "./policy-offline.ts";

const folder = mkdtempSync(join(tmpdir(), "interlock-policy-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function run(...args) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    const command = new Command();
    defineOffline(command);
    await command.parseAsync(args, { from: "user" });
    const output = write.mock.calls.map(([text]) => String(text).replaceAll(`${folder}/`, "")).join("");
    return { status: process.exitCode ?? 0, output };
  } finally {
    write.mockRestore();
    process.exitCode = undefined;
  }
}

const policy = file(
  "p.yaml",
  `id: p
rules:
  - { id: ls, when: { commands: ls }, decision: allow }
  - { id: late, when: { commands: ls -l }, decision: allow }`,
);

it("checks a policy, and only mistakes fail it", async () => {
  expect(await run("check", policy)).toEqual({
    status: 0,
    output: expect.stringMatching(/^p.yaml:4:7: warning: rule "late" can never.*\n.*valid: 2 rules, and block for any/),
  });
  const { status, output } = await run("check", "--json", file("bad.yaml", "id: p\nrule: []"));
  expect([status, JSON.parse(output).errors]).toMatchObject([
    1,
    [{ line: 2, column: 1, hint: 'did you mean "rules"?' }],
  ]);
});

it("says which step failed and why, in the terminal and in JUnit", async () => {
  const tests = file(
    "p.test.yaml",
    `policy: p.yaml
tests:
  - { command: ls, expect: allow }
  - name: "<a> & \\e[2J"
    steps:
      - { command: ls; touch a, expect: allow }
      - { tool: other, expect: { verdict: deny, rule: ls, findings: [pii.email] } }`,
  );
  const { status, output } = await run("test", tests, "--junit", join(folder, "junit.xml"));
  expect(status).toBe(1);
  expect(output.trimEnd().split("\n")).toEqual([
    expect.stringContaining("p.test.yaml:6: <a> & \\u001b[2J: expected allow, got block from default_decision"),
    expect.stringContaining("expected rule ls, got default_decision"),
    expect.stringContaining("expected findings [pii.email], got []"),
    "p.test.yaml: 1 passed, 1 failed",
  ]);
  expect(readFileSync(join(folder, "junit.xml"), "utf8")).toMatch(/tests="2" failures="1".*name="&lt;a> &amp; /s);
});

it.each([
  ["tests: []", "tests is empty"],
  ["tests: [{ command: ls }]", 'a step needs "expect"'],
  ["tests: [{ command: ls, expect: allow, parms: {} }]", 'did you mean "params"'],
  ["tests: [{ tool: { name: a, kind: rpc }, expect: allow }]", "tool.kind"],
  ["tests: [{ tool: a, expect: allow, at: 2030-01-07 }]", "with its zone"],
  ["id: p\nrules: []", "this is a policy"],
])("refuses the test file %j", async (text, message) => {
  const result = await run("test", file("bad.test.yaml", text), "--policy", policy);
  expect(result).toEqual({ status: 1, output: expect.stringContaining(message) });
});
