import { expect, test } from "vitest";
import { sharedInterlock } from "#test/support/interlock";
import { card, ssn } from "#test/support/sensitive";

const interlock = await sharedInterlock();

test("an admin inspects and clears a session, as its refusal says, and the journal shows it", async () => {
  const org = await interlock.newOrg();
  const condition = 'tool.name == "send" && "pii.ssn" in session.data_classes';
  await org.post("/v1/rules", { name: "Seen an SSN", condition, verdict: "block" });
  const act = async (tool: string, params = {}) =>
    (await org.post("/v1/decisions", { agent: { name: "bot" }, tool: { name: tool }, session_id: "s-1", params })).body;

  await act("lookup", { ssn: ssn() });
  expect((await act("send")).reason).toContain("interlock sessions clear s-1");
  const held = { id: "s-1", data_classes: ["pii.ssn"], untrusted: false, tools: ["lookup"], agents: ["bot"] };
  const viewer = await org.newKey({ role: "viewer" });
  expect((await viewer.get("/v1/sessions/s-1")).body).toMatchObject(held);
  expect((await viewer.get("/v1/sessions")).body.data).toMatchObject([held]);
  expect((await viewer.delete("/v1/sessions/s-1")).status).toBe(403);
  expect((await (await interlock.newOrg()).delete("/v1/sessions/s-1")).status).toBe(404);

  expect(await org.cli(["sessions", "clear", "s-1"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("pii.ssn"),
  });
  expect((await org.get("/v1/sessions/s-1")).status).toBe(404);
  expect((await act("send")).verdict).toBe("allow");
  expect(
    await interlock.sql("select session_id, actor from journal.records where org = $1 and type = 'session.cleared'", [
      org.org,
    ]),
  ).toEqual([{ session_id: "s-1", actor: expect.stringMatching(/^key:/) }]);
});

test("an id that holds a sensitive value is found as sent and as shown", async () => {
  const org = await interlock.newOrg();
  const id = `order-${card(3)}`;
  await org.post("/v1/decisions", { agent: { name: "bot" }, tool: { name: "lookup" }, session_id: id });
  const { body, text } = await org.get(`/v1/sessions/${id}`);
  expect(body.tools).toEqual(["lookup"]);
  expect(text).not.toContain(card(3));
  expect((await org.delete(`/v1/sessions/${encodeURIComponent(body.id)}`)).status).toBe(200);
});
