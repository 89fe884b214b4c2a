import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, expect, test } from "vitest";
import { runCli } from "#test/support/cli";
import { sharedInterlock } from "#test/support/interlock";

let interlock, org;

beforeAll(async () => {
  interlock = await sharedInterlock();
  org = await interlock.newOrg();
  const condition = "has(params.channel) && params.channel == 1300000000000000001";
  await org.post("/v1/rules", { name: "Not that channel", condition, verdict: "block" });
});

test("decide takes flags or JSON, keeps every digit, and exits with the answer", async () => {
  const flags = ["decide", "--agent", "bot", "--tool", "post", "--params"];
  expect(await org.cli([...flags, '{"channel": 1300000000000000002}'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^verdict: +allow\n/),
  });
  const input = '\ufeff{"tool": {"name": "post"},\r\n "params": {"channel": 1300000000000000001}}';
  const blocked = await org.cli(["decide", "--json", "--agent", "bot"], { input });
  expect(blocked.status).toBe(1);
  expect(JSON.parse(blocked.stdout)).toMatchObject({ verdict: "block", action_id: expect.any(String) });
  const explained = await org.cli([...flags, '{"channel": 1300000000000000001}', "--explain"]);
  expect(explained).toMatchObject({ status: 1, stdout: expect.stringMatching(/OUTCOME.*\n.*block +true/) });
});

test.each([
  [["nonsense"], "unknown command"],
  [["keys", "create", "--role", "boss"], "Allowed choices"],
  [["decide"], "give --agent and --tool"],
  [["decide", "--tool", "t", "--params", "{"], "params: not valid JSON"],
])("%j is wrong use", async (args, message) => {
  expect(await org.cli(args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("keys are made, listed as text, paged and revoked", async () => {
  const made = JSON.parse(
    (await org.cli(["keys", "create", "--role", "viewer", "--name", "a\x9b2J\u202e", "--json"])).stdout,
  );
  expect(made.name).toBe("a\x9b2J\u202e");
  expect((await org.cli(["keys", "list"])).stdout).toContain(String.raw`viewer  a\u009b2J\u202e`);
  const first = JSON.parse((await org.cli(["keys", "list", "--limit", "1", "--json"])).stdout);
  expect(first).toMatchObject({ data: [{}], has_more: true });
  expect((await org.cli(["keys", "revoke", made.id])).stdout).toContain("revoked:");
});

test("organisations are made by the first admin key alone", async () => {
  const args = ["orgs", "create", `${org.org}-too`, "--json"];
  expect((await org.cli(args)).status).toBe(2);
  expect(JSON.parse((await interlock.admin.cli(args)).stdout)).toHaveProperty("admin_key");
});

test("a list follows its pages to the end, and a server that has gone is status 3, with advice", async () => {
  const server = createServer(({ url }, response) => {
    const last = url.endsWith("after=first");
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ data: [{ name: last ? "second" : "first" }], has_more: !last }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = { INTERLOCK_URL: `http://127.0.0.1:${server.address().port}` };
  expect((await org.cli(["orgs", "list"], { env })).stdout).toMatch(/^NAME.*\nfirst.*\nsecond.*\n$/);
  await once(server.close(), "close");
  for (const result of [await org.cli(["orgs", "list"], { env }), await runCli(["orgs", "list"])]) {
    expect(result).toMatchObject({ status: 3, stderr: expect.stringContaining("interlock up") });
  }
});
