import { beforeAll, expect, test } from "vitest";
import { Http } from "#test/support/http";
import { sharedInterlock } from "#test/support/interlock";

let interlock, org;
beforeAll(async () => {
  interlock = await sharedInterlock();
  org = await interlock.newOrg();
});

const newCode = async (client) => (await client.post("/v1/console/codes", { key: client.key })).body.code;
const redeem = (code) => new Http(interlock.url).post("/v1/console/session", { code });

test("a code signs in once, however many try it at once", async () => {
  const code = await newCode(await org.newKey({ role: "viewer" }));
  const answers = await Promise.all(Array.from({ length: 8 }, () => redeem(code)));
  expect(answers.filter(({ status }) => status === 200).map(({ body }) => body.role)).toEqual(["viewer"]);
  expect(answers.filter(({ status }) => status === 401)).toHaveLength(7);
});

test("the database holds neither the code nor the key", async () => {
  const code = await newCode(org);
  const rows = await interlock.sql("select hash, encode(sealed_key, 'escape') from registry.sign_in_codes");
  expect(rows).not.toEqual([]);
  for (const secret of [code, org.key.slice(-20)]) expect(JSON.stringify(rows)).not.toContain(secret);
});

test("a code is refused once it has expired or its key is revoked", async () => {
  const [late, revoked] = await Promise.all([org.newKey({ role: "viewer" }), org.newKey({ role: "viewer" })]);
  const codes = await Promise.all([late, revoked].map(newCode));
  const [lateId, revokedId] = await Promise.all(
    [late, revoked].map(async (key) => (await key.get("/v1/me")).body.key_id),
  );
  await interlock.sql("update registry.sign_in_codes set expires_at = now() where key_id = $1", [lateId]);
  await org.delete(`/v1/keys/${revokedId}`);
  expect((await Promise.all(codes.map(redeem))).map(({ status }) => status)).toEqual([401, 401]);
});

test("a code is made only for the caller's own key", async () => {
  const viewer = await org.newKey({ role: "viewer" });
  expect((await viewer.post("/v1/console/codes", { key: org.key })).status).toBe(400);
});

test("`interlock console` prints a link without the key in it", async () => {
  const { stdout } = await org.cli(["console"]);
  expect(stdout).not.toContain(org.key);
  expect((await redeem(stdout.trim().replace(`${org.url}/#/sign-in/`, ""))).body.org).toBe(org.org);
});
