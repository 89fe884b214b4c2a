import { expect, test } from "vitest";
import { VERDICTS } from "#core/vocabulary";
import { Client } from "#test/support/client";
import { sharedInterlock } from "#test/support/interlock";

test("the demo shows every verdict and leaves approvals to answer, in an organisation of its own", async () => {
  const interlock = await sharedInterlock();
  const { status, stdout } = await interlock.admin.cli(["demo", "--seconds", "1", "--json"]);
  expect(status).toBe(0);
  const { org, admin_key, verdicts } = JSON.parse(stdout);
  expect(org).toMatch(/^demo-/);
  expect(VERDICTS.filter((verdict) => verdicts[verdict] > 0)).toEqual(VERDICTS);
  const { body } = await new Client(interlock.connection, org, admin_key).get("/v1/approvals?state=pending");
  expect(body.data.map(({ tool }) => tool.name)).toEqual(["payments.refund", "Bash", "payments.transfer"]);
});

test("a key that cannot create organisations is told so", async () => {
  const { status, stderr } = await (await (await sharedInterlock()).newOrg()).cli(["demo"]);
  expect(status).toBe(2);
  expect(stderr).toContain("first admin key");
});
