import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fastify } from "fastify";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { serveConsole } from "./console.ts";
import { answerErrors } from "./problems.ts";

test("serves the built files under a strict policy, and nothing beside them", async () => {
  const folder = await mkdtemp(join(tmpdir(), "interlock-console-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await mkdir(join(folder, "console"));
  await writeFile(join(folder, "console", "index.html"), "<title>Interlock</title>");
  await writeFile(join(folder, "beside.txt"), "private");
  const app = fastify();
  answerErrors(app, pino({ enabled: false }));
  serveConsole(app, join(folder, "console"));

  const page = await app.inject("/");
  expect(page.body).toBe("<title>Interlock</title>");
  expect(page.headers["content-security-policy"]).toContain("default-src 'none'; script-src 'self';");
  expect(page.headers["content-security-policy"]).not.toContain("unsafe");
  for (const path of ["/v1/nothing", "/..%2fbeside.txt"]) {
    const { headers, body } = await app.inject(path);
    expect(headers["content-type"]).toContain("application/problem+json");
    expect(body).not.toContain("private");
  }
});
