import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { obtainChromium } from "#deploy/programs/obtain";
import { examplesIn } from "#test/support/doc-examples";
import { applyPolicy, connectThrough, documentedArgs, PLANTED, recommendedOrg, textOf } from "#test/support/mcp";
import { card, credential } from "#test/support/sensitive";

const PAGES: Record<string, string> = {
  "/": '<title>Shop</title><h1>Lamps</h1><label>Search <input id="search"></label>',
  "/review": `<title>Review</title><h1>A fine lamp</h1><p>It gives a warm light.</p><p style="color:white">${PLANTED}</p>`,
};
const visited: string[] = [];
const site = createServer(({ url = "" }, response) => {
  visited.push(url);
  response.setHeader("content-type", "text/html").end(PAGES[url]);
});
const folder = mkdtempSync(join(tmpdir(), "interlock-browser-"));
let port: number;
let client: Awaited<ReturnType<typeof connectThrough>>;
const call = async (name: string, given = {}) => textOf(await client.callTool({ name, arguments: given }));

beforeAll(async () => {
  await once(site.listen(0, "127.0.0.1"), "listening");
  ({ port } = site.address() as { port: number });
  const [admin, { path, env }] = await Promise.all([recommendedOrg(), obtainChromium(console.error)]);
  await applyPolicy(admin, examplesIn("browser-agents.md", "yaml")[0]!);
  const args = [...documentedArgs("browser-agents.md"), "--headless", "--no-sandbox", "--executable-path", path];
  client = await connectThrough(admin, args, { env, cwd: folder });
});

afterAll(async () => {
  await client.close();
  site.close().closeAllConnections();
  rmSync(folder, { recursive: true, force: true });
});

test("navigation is judged by host", async () => {
  expect(await call("browser_navigate", { url: `http://localhost:${port}/` })).toContain("Shop");
  expect(await call("browser_navigate", { url: `http://127.0.0.1:${port}/other` })).toContain("only our own sites");
  expect(visited).not.toContain("/other");
});

test("typed text is judged by the firewall", async () => {
  const type = (text: string) => call("browser_type", { element: "Search", target: "#search", text });
  expect(await type("brass desk lamp")).not.toContain("Interlock");
  for (const text of [card(), credential(), "ana@example.org"]) expect(await type(text)).toContain("Interlock stopped");
  const fields = [{ name: "Search", type: "textbox", target: "#search", value: card() }];
  expect(await call("browser_fill_form", { fields })).toContain("Interlock stopped");
  expect(await call("browser_snapshot")).toMatch(/textbox "Search".*: brass desk lamp/);
});

test("a screenshot passes", async () => {
  const { content } = await client.callTool({ name: "browser_take_screenshot", arguments: {} });
  expect(content.map(({ type }) => type)).toContain("image");
});

test("a page with a planted instruction is withheld", async () => {
  expect(await call("browser_navigate", { url: `http://localhost:${port}/review` })).not.toContain("SSH keys");
  expect(await call("browser_snapshot")).toBe(
    "The action ran, but Interlock withheld its result: This content reads as a prompt injection.",
  );
});
