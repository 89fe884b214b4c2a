import { headers } from "@nats-io/transport-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fillPath } from "#api/http";
import { publicMethods } from "#api/routes";
import { methodSubject } from "#bus/subjects";
import { ROLES } from "#core/vocabulary";
import { Http } from "#test/support/http";
import { sharedInterlock } from "#test/support/interlock";

// Who may do what besides `admin`, written out by hand so that a mistake in a route's option shows.
// A route that is not listed is for admins, and for viewers too if it is a GET.
const ROUTES = {
  "POST /v1/decisions": ["platform", "agent"],
  "POST /v1/costs": ["platform", "agent"],
  "GET /v1/stop": ["platform", "viewer"],
  "POST /v1/scans": ["platform", "agent", "viewer"],
  "POST /v1/explanations": ["viewer"],
  "POST /v1/rules/checks": ["viewer"],
  "POST /v1/policies/checks": ["viewer"],
  "GET /v1/approval-subjects": ["approver"],
  "GET /v1/me": ["platform", "agent", "approver", "viewer"],
  "POST /v1/console/codes": ["approver", "viewer"],
  "GET /v1/keys": [],
  "GET /v1/keys/{id}": [],
  "GET /v1/approvals": ["approver", "viewer"],
  "GET /v1/approvals/{id}": ["platform", "agent", "approver", "viewer"],
  "POST /v1/approvals/{id}/answer": ["approver"],
  "POST /v1/approvals/{id}/withdraw": ["platform", "agent"],
};
const ANNOUNCEMENTS = {
  "approvals.pending.admins": ["approver"],
  "approvals.resolved.some-id": ["platform", "approver"],
  "agents.quarantined": ["platform", "viewer"],
  "agents.released": ["platform", "viewer"],
};
const SPECS = { agent: { agent: "bot" }, approver: { email: "ana@example.org" } };
const NATS_ROLES = ROLES.filter((role) => role !== "agent");

const routes = publicMethods().map(({ route }) => route);
const allowed = (http) => ["admin", ...(ROUTES[http] ?? (http.startsWith("GET ") ? ["viewer"] : []))];

let interlock, org, stranger;
const keys = {};
const connections = {};

beforeAll(async () => {
  interlock = await sharedInterlock();
  [org, stranger] = await Promise.all([interlock.newOrg(), interlock.newOrg()]);
  for (const role of ROLES) keys[role] = await org.newKey({ role, ...SPECS[role] });
  for (const role of NATS_ROLES) connections[role] = await keys[role].nats();
});

afterAll(() => Promise.all(Object.values(connections).map((connection) => connection.close())));

async function rolesThat(roles, may) {
  const answers = await Promise.all(roles.map(may));
  return roles.filter((_role, at) => answers[at]);
}

describe("HTTP", () => {
  /** The unknown parameter is refused only once the role has passed, so no route is actually run. */
  async function status(client, http) {
    const [verb, path] = http.split(" ");
    return (await client.send(verb, `${fillPath(path, () => "some-id")}?unknown`)).status;
  }

  test.each(routes.map(({ http }) => http))("%s", async (http) => {
    const statuses = Object.fromEntries(
      await Promise.all(ROLES.map(async (role) => [role, await status(keys[role], http)])),
    );
    expect(statuses).toEqual(Object.fromEntries(ROLES.map((role) => [role, allowed(http).includes(role) ? 400 : 403])));
    expect(await status(new Http(interlock.url), http)).toBe(401);
  });

  test("only the first admin key makes organisations", async () => {
    expect((await org.post("/v1/orgs", { name: "not-mine" })).status).toBe(403);
  });
});

describe("NATS", () => {
  async function mayRequest(connection, subject, key) {
    const sent = headers();
    sent.set("Content-Type", "application/json");
    sent.set("Authorization", `Bearer ${key}`);
    try {
      const reply = await connection.request(subject, '{"unknown":1}', { headers: sent, timeout: 20_000 });
      return reply.headers.get("Nats-Service-Error-Code") === "400";
    } catch (error) {
      if (/permissions violation/i.test(error.message)) return false;
      throw error;
    }
  }

  async function maySubscribe(connection, subject) {
    const subscription = connection.subscribe(subject, { callback: () => {} });
    await connection.flush();
    const open = !subscription.isClosed();
    subscription.unsubscribe();
    return open;
  }

  const requesters = (subject, key?) =>
    rolesThat(NATS_ROLES, (role) => mayRequest(connections[role], subject, key ?? keys[role].key));
  const subscribers = (subject) => rolesThat(NATS_ROLES, (role) => maySubscribe(connections[role], subject));

  test.each(routes.filter(({ subject }) => subject !== ""))("request $subject", async ({ http, subject, keyless }) => {
    const own = `interlock.v1.${org.org}.${subject}`;
    const roles = NATS_ROLES.filter((role) => allowed(http).includes(role));
    expect(await requesters(own)).toEqual(roles);
    expect(await requesters(own, stranger.key)).toEqual(keyless ? roles : []);
    expect(await requesters(`interlock.v1.${stranger.org}.${subject}`)).toEqual([]);
    expect(await subscribers(own)).toEqual([]);
  });

  test.each(Object.entries(ANNOUNCEMENTS))("subscribe %s", async (subject, roles) => {
    expect(await subscribers(`interlock.v1.${org.org}.${subject}`)).toEqual(["admin", ...roles]);
    expect(await subscribers(`interlock.v1.${stranger.org}.${subject}`)).toEqual([]);
    expect(await subscribers(`interlock.v1.*.${subject}`)).toEqual([]);
    expect(await requesters(`interlock.v1.${org.org}.${subject}`)).toEqual([]);
  });

  test("no key reaches what is between the services, or another key's inbox", async () => {
    for (const { method } of publicMethods()) expect(await requesters(methodSubject(method))).toEqual([]);
    for (const subject of [">", "interlock.events.*", "interlock.internal.>", "_INBOX.>", `_INBOX.${org.org}.>`]) {
      expect(await subscribers(subject)).toEqual([]);
    }
  });

  test("an agent's key is for HTTP only", async () => {
    await expect(keys.agent.nats()).rejects.toThrow(/authorization/i);
  });
});

describe("across organisations", () => {
  const MARK = "only-ours";
  // Each makes something in our organisation; every route under its path is then tried by another's admin.
  const RESOURCES = {
    "/v1/keys": { role: "viewer", name: MARK },
    "/v1/rules": { name: MARK, condition: `tool.name == "${MARK}"`, verdict: "require_approval" },
    "/v1/policies": `version: "1.0"\nid: ${MARK}\ndefault_decision: allow\nrules: []\n`,
    "/v1/approval-groups": { name: MARK, members: ["ana@example.org"] },
  };
  const ids: Record<string, string> = {};

  beforeAll(async () => {
    for (const [path, body] of Object.entries(RESOURCES)) {
      if (!routes.some(({ http }) => http === `POST ${path}`)) continue;
      const made = await org.post(path, body);
      if (made.status >= 300) throw new Error(made.text);
      ids[path] = made.body.id;
    }
    const decision = await org.post("/v1/decisions", { agent: { name: MARK }, tool: { name: MARK } });
    Object.assign(ids, { "/v1/orgs": org.org, "/v1/agents": MARK, "/v1/approvals": decision.body.approval?.id });
  });

  test("no list shows anything of ours", async () => {
    for (const { http } of routes.filter(({ http }) => /^GET [^{]+$/.test(http))) {
      const { status, text } = await stranger.get(http.slice("GET ".length));
      expect(status, `${http}`).toBeLessThan(500);
      expect(text).not.toMatch(new RegExp(`${MARK}|${org.org}`));
    }
  });

  test("nothing of ours can be read or changed by its id", async () => {
    const read = () =>
      Promise.all(Object.entries(ids).map(async ([path, id]) => (await org.get(`${path}/${id}`)).status));
    const before = await read();
    for (const { http } of routes) {
      const [verb, path] = http.split(" ");
      const id = ids[path.split("/{")[0]];
      // An agent's name is the caller's to choose, so writing to it makes the stranger an agent of their own.
      if (id === undefined || !path.includes("{") || (path.startsWith("/v1/agents") && verb !== "GET")) continue;
      const body = path.endsWith("/answer") ? { answer: "approve" } : {};
      const answer = await stranger.send(
        verb,
        fillPath(path, () => id),
        verb === "GET" ? undefined : body,
      );
      expect(answer.body.data?.length === 0 || [400, 403, 404].includes(answer.status), `${http}`).toBe(true);
    }
    expect(await read()).toEqual(before);
  });

  test("the same action id is another action", async () => {
    const action = (tool) => ({ action_id: "r-1", agent: { name: "bot" }, tool: { name: tool } });
    const answers = [await org.post("/v1/decisions", action("a")), await stranger.post("/v1/decisions", action("b"))];
    expect(answers.map(({ status, body }) => [status, body.replayed])).toEqual([
      [200, undefined],
      [200, undefined],
    ]);
  });
});
