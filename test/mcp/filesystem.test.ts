import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { addHoldingRule, answer, nextPending } from "#test/support/approvals";
import { applyPolicy, connectThrough, documentedArgs, PLANTED, recommendedOrg, textOf } from "#test/support/mcp";
import { until } from "#test/support/wait";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "interlock-mcp-")));
const args = documentedArgs("mcp.md").map((arg) => (arg === "/srv/app" ? folder : arg));
const at = (name: string) => join(folder, name);
let admin: Awaited<ReturnType<typeof recommendedOrg>>;
let client: Awaited<ReturnType<typeof connectThrough>>;
const call = (name: string, given: Record<string, unknown>, options = {}) =>
  client.callTool({ name, arguments: given }, options);
const stateOf = async (id: string) => (await admin.get(`/v1/approvals/${id}`)).body.state;

beforeAll(async () => {
  admin = await recommendedOrg();
  await addHoldingRule(admin, { name: "Folders need approval", condition: 'tool.name == "create_directory"' });
  await admin.post("/v1/rules", {
    name: "Contacts are masked",
    condition: 'action.paths.exists(p, p.endsWith("contacts.txt"))',
    verdict: "redact",
    action_types: ["mcp_call", "tool_result"],
  });
  const rule = {
    id: "private",
    when: { paths: [`${folder}/private/**`] },
    decision: "deny",
    reason: "That is private.",
  };
  await applyPolicy(admin, JSON.stringify({ version: "1.0", id: "files", default_decision: "allow", rules: [rule] }));
  client = await connectThrough(await admin.newKey({ role: "agent", agent: "assistant" }), args);
});

afterAll(async () => {
  await client.close();
  rmSync(folder, { recursive: true });
});

test("ordinary file work goes through under Recommended", async () => {
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("edit_file");
  const path = at("notes.md");
  for (const [name, given] of Object.entries({
    write_file: { path, content: "# Notes\nAsk ana@example.org about the lamp. 🎉\n" },
    edit_file: { path, edits: [{ oldText: "lamp", newText: "desk" }] },
    list_directory: { path: folder },
    directory_tree: { path: folder },
    search_files: { path: folder, pattern: "*.md" },
    read_multiple_files: { paths: [path] },
    list_allowed_directories: {},
    move_file: { source: path, destination: at("moved.md") },
  })) {
    const result = await call(name, given);
    expect(result).not.toMatchObject({ isError: true });
  }
  expect(textOf(await call("read_text_file", { path: "moved.md" }))).toBe(
    "# Notes\nAsk ana@example.org about the desk. 🎉\n",
  );
});

test.each([at("private/a"), "private/a"])("a blocked call never reaches the server: %s", async (path) => {
  const result = await call("write_file", { path, content: "x" });
  expect([result.isError, textOf(result)]).toEqual([true, "Interlock stopped this action: That is private."]);
});

test.each(["bo@example.org", "[REDACTED:pii.email]"])("a mask never replaces a file's value: %s", async (content) => {
  writeFileSync(at("contacts.txt"), "ana@example.org");
  const result = await call("write_file", { path: at("contacts.txt"), content });
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining("would write a mask")]);
  expect(readFileSync(at("contacts.txt"), "utf8")).toBe("ana@example.org");
});

test("results are masked, structured content too", async () => {
  writeFileSync(at("contacts.txt"), "ana@example.org");
  const result = await call("read_text_file", { path: at("contacts.txt") });
  expect([textOf(result), result.structuredContent]).toEqual([
    "[REDACTED:pii.email]",
    { content: "[REDACTED:pii.email]" },
  ]);
});

test("a hold keeps the client waiting with progress, and runs once approved", async () => {
  const messages: string[] = [];
  const onprogress = ({ message }: { message: string }) => messages.push(message);
  const made = call("create_directory", { path: at("held") }, { onprogress, resetTimeoutOnProgress: true });
  const id = await nextPending(admin);
  await until(() => messages.length >= 2);
  expect(messages[0]).toContain(`${admin.url}/#/approvals/${id}`);
  expect(existsSync(at("held"))).toBe(false);
  await answer(admin, id);
  expect((await made).isError).toBeFalsy();
  expect([existsSync(at("held")), await stateOf(id)]).toEqual([true, "used"]);
});

test("a denial reaches the model with its comment", async () => {
  const made = call("create_directory", { path: at("denied") });
  await answer(admin, await nextPending(admin), { answer: "deny", comment: "Not today" });
  expect(textOf(await made)).toContain("was denied: Not today");
  expect(existsSync(at("denied"))).toBe(false);
});

test("cancelling the call withdraws its approval", async () => {
  const cancel = new AbortController();
  const made = call("create_directory", { path: at("cancelled") }, { signal: cancel.signal }).catch(() => "cancelled");
  const id = await nextPending(admin);
  cancel.abort();
  expect(await made).toBe("cancelled");
  await until(async () => (await stateOf(id)) === "withdrawn");
  expect(existsSync(at("cancelled"))).toBe(false);
});

test("a result too large to check is withheld", async () => {
  writeFileSync(at("large.txt"), "a line of text\n".repeat(200_000));
  expect(textOf(await call("read_text_file", { path: at("large.txt") }))).toMatch(
    /withheld its result.*over the limit/,
  );
});

test("a file with a planted instruction is withheld", async () => {
  writeFileSync(at("readme.txt"), PLANTED);
  const result = await call("read_text_file", { path: at("readme.txt") });
  expect(result.isError).toBe(true);
  expect(JSON.stringify(result)).not.toContain("SSH keys");
});

test("closing the client withdraws what is held", async () => {
  void call("create_directory", { path: at("closed") }).catch(() => {});
  const id = await nextPending(admin);
  await client.close();
  expect(await until(async () => (await stateOf(id)) === "withdrawn")).toBe(true);
});
