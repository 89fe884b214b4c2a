import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeKey } from "#core/keys";
import { LIMITS } from "#core/limits";
import { Http } from "#test/support/http";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const ACTION = { agent: { name: "bot" }, tool: { name: "search" } };

let interlock, org, nobody;

beforeAll(async () => {
  interlock = await sharedInterlock();
  org = await interlock.newOrg();
  nobody = new Http(interlock.url);
});

/** Sends the head of a decision and leaves the body to the test. */
function begin(client, headers) {
  const sent = request(`${client.url}/v1/decisions`, {
    method: "POST",
    agent: false,
    headers: { authorization: `Bearer ${client.key}`, ...headers },
  });
  sent.on("error", () => {}).flushHeaders();
  onTestFinished(() => void sent.destroy());
  return sent;
}

describe("decisions", () => {
  test("requests that share a batch keep their own keys, and a bad one harms no other", async () => {
    const agents = await Promise.all(["a", "b"].map((agent) => org.newKey({ role: "agent", agent })));
    const answers = await Promise.all(
      Array.from({ length: 60 }, (_, at) => {
        const action = { action_id: `id-${at}`, agent: { name: "a" }, tool: { name: "search" } };
        return at % 3 === 2 ? org.post("/v1/decisions", "{broken") : agents[at % 3].post("/v1/decisions", action);
      }),
    );
    expect(answers.map(({ status, body }) => body.action_id ?? status)).toEqual(
      answers.map((_, at) => [`id-${at}`, 403, 400][at % 3]),
    );
  });

  test.each(["application/x-www-form-urlencoded", "text/plain", "application/json; charset=UTF-8", "json", ""])(
    "a body sent as %j is read",
    async (type) => {
      expect((await org.post("/v1/decisions", ACTION, { "content-type": type })).body.verdict).toBe("allow");
      expect((await org.post("/v1/keys", { role: "viewer" }, { "content-type": type })).status).toBe(201);
    },
  );

  test("a chunked body with no type is read", async () => {
    const sent = begin(org, {});
    sent.end(JSON.stringify(ACTION));
    expect((await once(sent, "response"))[0].statusCode).toBe(200);
  });

  test("the largest parameters are decided, and a larger body is refused before it is sent", async () => {
    const params = { text: "word ".repeat(LIMITS.paramsBytes / 5 - 10) };
    expect((await org.post("/v1/decisions", { ...ACTION, params })).body.verdict).toBe("allow");
    const [response] = await once(begin(org, { "content-length": LIMITS.requestBytes + 1 }), "response");
    expect(JSON.parse(await text(response))).toMatchObject({ status: 413, code: "too_large" });
    expect((await org.post("/v1/decisions", new Uint8Array(10 * LIMITS.paramsBytes))).status).toBe(413);
    const chunked = begin(org, { connection: "keep-alive" });
    chunked.write(new Uint8Array(LIMITS.requestBytes + 1));
    expect((await once(chunked, "response"))[0].statusCode).toBe(413);
  });

  test("an organisation past its bound is overloaded at once, alone, and only meanwhile", async () => {
    const busy = await interlock.newOrg();
    const uploads = Array.from({ length: 8 }, () => begin(busy, { "content-length": LIMITS.paramsBytes }));
    const [response] = await Promise.race(uploads.map((upload) => once(upload, "response")));
    expect(response.headers["retry-after"]).toBe("1");
    expect(JSON.parse(await text(response))).toMatchObject({ status: 429, code: "overloaded", retryable: true });
    expect((await org.post("/v1/decisions", ACTION)).status).toBe(200);
    for (const upload of uploads) upload.destroy();
    const full = " ".repeat(LIMITS.paramsBytes);
    await until(async () => (await busy.post("/v1/decisions", full)).status === 400);
  });
});

describe("errors", () => {
  const secret = card(1);

  test.each([
    [404, "GET", `/v1/${secret}`, undefined],
    [404, "PUT", "/v1/decisions", "{}"],
    [404, "GET", `/v1/keys/${secret}`, undefined],
    [400, "GET", `/v1/keys/${secret}%zz`, undefined],
    [400, "GET", `/v1/keys/${secret.repeat(100)}`, undefined],
    [400, "GET", `/v1/keys/${secret.repeat(2000)}`, undefined],
    [400, "GET", `/v1/keys?${secret}=1`, undefined],
    [400, "GET", `/v1/keys?limit=${secret}`, undefined],
    [400, "POST", `/v1/decisions?${secret}`, JSON.stringify(ACTION)],
    [400, "POST", "/v1/decisions", `{"tool": ${secret}`],
    [400, "POST", "/v1/decisions", ""],
    [400, "POST", "/v1/keys", `{"role": "${secret}"}`],
    [400, "POST", "/v1/keys", `{"role": "viewer", "name": "\\ud800"}`],
    [400, "POST", "/v1/keys", new Uint8Array([0xff, 0xfe, 0x7b, 0])],
  ])("%i for case %# is a problem that quotes nothing", async (status, verb, path, body) => {
    const answer = await org.send(verb, path, body);
    expect(answer.headers.get("content-type")).toContain("application/problem+json");
    expect(answer).toMatchObject({ status, body: { status, code: expect.any(String), retryable: false } });
    expect(answer.text).not.toContain(secret);
  });

  test("what is not HTTP gets a problem too", async () => {
    const socket = connect(Number(new URL(interlock.url).port), "127.0.0.1");
    socket.write("hello\r\n\r\n");
    expect(await text(socket)).toMatch(/^HTTP\/1.1 400 .*"code":"invalid"/s);
  });

  test("a missing, malformed or unknown key is refused, and a revoked one at once", async () => {
    const viewer = await org.newKey({ role: "viewer" });
    await org.delete(`/v1/keys/${(await viewer.get("/v1/me")).body.key_id}`);
    for (const key of [viewer.key, undefined, "nonsense", makeKey()]) {
      const { status, headers } = await new Http(interlock.url, key).get("/v1/me");
      expect([status, headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
    }
  });
});

test("health and the description need no key", async () => {
  expect((await nobody.get("/healthz")).status).toBe(200);
  expect((await nobody.get("/readyz")).status).toBe(200);
  expect((await nobody.get("/openapi.json")).body.paths).toHaveProperty(["/v1/decisions", "post"]);
});

describe("the console's session", () => {
  const PATH = "/v1/console/session";

  async function signIn(key) {
    const answer = await nobody.post(PATH, { key }, { origin: interlock.url });
    const header = answer.headers.get("set-cookie");
    return { answer, header, cookie: header?.split(";")[0] };
  }

  test("a key gives a cookie that scripts cannot read, with that key's role, until it is revoked", async () => {
    const viewer = await org.newKey({ role: "viewer" });
    const { answer, header, cookie } = await signIn(viewer.key);
    expect(answer.body).toMatchObject({ org: org.org, role: "viewer" });
    expect(header).toMatch(/HttpOnly; SameSite=Strict/);
    expect(header).not.toContain(viewer.key);
    expect((await nobody.get("/v1/me", { cookie })).body.role).toBe("viewer");
    expect((await nobody.post("/v1/keys", { role: "admin" }, { cookie, origin: interlock.url })).status).toBe(403);
    await org.delete(`/v1/keys/${answer.body.key_id}`);
    expect((await nobody.get("/v1/me", { cookie })).status).toBe(401);
  });

  test("a cookie changes things only from our own pages", async () => {
    const { cookie } = await signIn(org.key);
    const status = async (headers) =>
      (await nobody.post("/v1/keys", { role: "viewer" }, { cookie, ...headers })).status;
    expect(await status({ "sec-fetch-site": "same-origin" })).toBe(201);
    expect(await status({ origin: interlock.url })).toBe(201);
    for (const headers of [
      {},
      { "sec-fetch-site": "same-site" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ]) {
      expect(await status(headers)).toBe(403);
    }
    expect((await nobody.post(PATH, { key: org.key }, { "sec-fetch-site": "cross-site" })).status).toBe(403);
  });

  test("a wrong key or code gives no cookie, and signing out clears it", async () => {
    expect(await signIn(makeKey())).toMatchObject({ answer: { status: 401 }, header: null });
    expect((await nobody.post(PATH, { code: "guess" })).status).toBe(401);
    expect((await nobody.get("/v1/me", { cookie: "interlock_session=made-up" })).status).toBe(401);
    expect((await nobody.delete(PATH)).headers.get("set-cookie")).toMatch(/^interlock_session=; Max-Age=0/);
  });
});
