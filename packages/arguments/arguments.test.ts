import { expect, it } from "vitest";
import { Unjudged } from "#core/variables";
import { ActionArguments, isFromOutside } from "./arguments.ts";

function action(tool, params, type = "tool_call") {
  return { type, tool: typeof tool === "string" ? { name: tool } : tool, params, cwd: "/srv/app" };
}

const http = (name) => ({ name, kind: "http", server: "api.example.com" });
const mcp = (server, name) => ({ name, kind: "mcp", server });
const LOCAL = { hosts: [], outbound: false, sends_data: false };

it.each([
  ["Read", { file_path: "../a" }, { paths: ["/srv/a"], written_paths: [], ...LOCAL }],
  ["Write", { file_path: "a", content: "https://a.example" }, { written_paths: ["/srv/app/a"], ...LOCAL }],
  ["Glob", { pattern: "lib/**/*.ts", path: "src" }, { paths: ["/srv/app/src", "/srv/app/src/lib"] }],
  ["Grep", { pattern: "https://a.example" }, { paths: ["/srv/app"], ...LOCAL }],
  ["editor", { command: "view", path: "C:\\a\\..\\b" }, { commands: [], paths: ["/C:/b"], written_paths: [] }],
  ["apply_patch", { input: "*** Update File: a.ts\n+b" }, { written_paths: ["/srv/app/a.ts"] }],
  [mcp("fs", "move_file"), { source: "a", destination: "b" }, { written_paths: ["/srv/app/a", "/srv/app/b"] }],
  ["run", { cmd: "cat", args: ["it's"], workdir: "/tmp" }, { paths: ["/tmp/it's"] }],
  ["run", { action: { command: ["ls", "/a"] } }, { paths: ["/a"] }],
  ["run", { command: { run: "ls" } }, { commands: [expect.any(Unjudged)] }],
  ["browser_evaluate", { script: "() => document.title" }, { commands: [] }],
  [
    "WebFetch",
    { url: "https://a.example/b", prompt: "c" },
    { hosts: ["a.example"], outbound: true, sends_data: false },
  ],
  ["WebSearch", { query: "a" }, { hosts: [], outbound: true, sends_data: false }],
  ["browser_navigate", { url: "file:///etc/passwd" }, { paths: ["/etc/passwd"], ...LOCAL }],
  ["browser_type", { text: "a" }, { outbound: true, sends_data: false }],
  ["export_file", { path: "a", url: "https://a.example", method: "PUT" }, { hosts: ["a.example"], sends_data: true }],
  [http("GET /v1/a"), { method: "GET", query: { a: "1" } }, { hosts: ["api.example.com"], sends_data: false }],
  [
    http("POST /v1/a"),
    { body: { url: "https://b.example", command: "ls" } },
    { hosts: ["api.example.com"], commands: [], sends_data: true },
  ],
  [
    "sendEmail",
    { to: "Ana <Ana@A.example>", cc: ["bo@b.example"], body: "cy@c.example" },
    { recipients: ["ana@a.example", "bo@b.example"], hosts: ["a.example", "b.example"], sends_data: true },
  ],
  [
    "mail.send",
    { message: { toRecipients: [{ emailAddress: { address: "a@a.example" } }] } },
    { hosts: ["a.example"] },
  ],
  ["search_email", { to: "a@a.example" }, LOCAL],
  [mcp("slack", "post_message"), { text: "a" }, { hosts: [], outbound: true, sends_data: true }],
  ["sms.create", { body: "a" }, { outbound: true, sends_data: true }],
  ["twilio.messages.create", { body: "a" }, { sends_data: true }],
  ["webhook.call", {}, { sends_data: true }],
  ["s3.put_object", { body: "a" }, { sends_data: true }],
  [mcp("github", "push_files"), {}, { sends_data: true }],
  [mcp("github", "create_or_update_file"), { path: "a" }, { sends_data: true }],
  [mcp("tavily", "search"), { query: "a" }, { outbound: true, sends_data: false }],
  [mcp("git", "git_push"), {}, LOCAL],
  ["email.create_draft", {}, LOCAL],
  [mcp("blog", "get_post"), { id: 1 }, LOCAL],
  [{ name: "payments.refund", server: "pay.example" }, {}, { hosts: ["pay.example"], sends_data: true }],
  [
    { name: "crm.get_customer", server: "crm.example" },
    {},
    { hosts: ["crm.example"], outbound: true, sends_data: false, lookup: true },
  ],
  [{ name: "crm.get_customer", server: "crm.example" }, { url: "https://crm.example/a" }, { lookup: false }],
  [{ name: "web_search", server: "find.example" }, { query: "a" }, { outbound: true, lookup: false }],
  [{ name: "files.write", server: "store.example" }, { path: "a" }, { hosts: ["store.example"], sends_data: true }],
  [{ name: "files.write", server: "localhost" }, { path: "a" }, LOCAL],
  [mcp("mcp.wiki.example", "search"), {}, { hosts: ["mcp.wiki.example"], outbound: true, lookup: true }],
  [mcp("acme.wiki/v2", "search"), {}, LOCAL],
])("reads %j with %j", (tool, params, expected) => {
  expect(new ActionArguments(action(tool, params))).toMatchObject(expected);
});

it("reads nothing into a prompt, and a result is never outbound", () => {
  const prompt = new ActionArguments(action("gpt", { url: "https://a.example", command: "ls" }, "model_call"));
  expect(prompt).toMatchObject({ commands: [], ...LOCAL });
  const sent = new ActionArguments(action({ name: "gpt", server: "llm.example" }, {}, "model_call"));
  expect(sent).toMatchObject({ hosts: ["llm.example"], outbound: true, sends_data: true, lookup: false });
  const result = new ActionArguments(action("WebFetch", { input: { url: "https://a.example" } }, "tool_result"));
  expect(result).toMatchObject({ hosts: ["a.example"], outbound: false });
});

it.each([
  ["Read", undefined, false],
  [mcp("filesystem", "read_text_file"), { path: "a" }, false],
  ["Bash", { command: "ls && curl localhost:3000" }, false],
  ["Bash", { command: "curl a.example" }, true],
  ["Bash", { command: "gh issue view 7" }, true],
  ["Bash", undefined, true],
  ["WebFetch", undefined, true],
  [mcp("github", "get_file_contents"), { path: "a" }, true],
  ["read_email", {}, true],
])("a result of %j with %j is from outside: %s", (tool, input, expected) => {
  expect(isFromOutside(action(tool, { content: "a", input }, "tool_result"))).toBe(expected);
});
