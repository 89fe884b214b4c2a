import { fastify } from "fastify";
import { afterEach, expect, test, vi } from "vitest";
import { Sessions } from "./session.ts";

function gateway(password) {
  const sessions = new Sessions(password);
  const app = fastify();
  app.post("/", (_request, reply) => {
    sessions.begin(reply, "the-key");
    return {};
  });
  app.get("/", (request) => sessions.keyOf(request));
  return app;
}

afterEach(() => vi.restoreAllMocks());

test("a cookie opens on any replica, on no other installation, and for twelve hours", async () => {
  const [{ name, value }] = (await gateway("one").inject({ method: "POST", url: "/" })).cookies;
  const read = async (password) => (await gateway(password).inject({ url: "/", cookies: { [name]: value } })).body;
  expect(Buffer.from(value, "base64url").includes("the-key")).toBe(false);
  expect(await read("one")).toBe("the-key");
  expect(await read("two")).toContain("the session has ended");
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 12 * 3_600_000 + 1);
  expect(await read("one")).toContain("the session has ended");
});
