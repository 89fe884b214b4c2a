import { createRequire } from "node:module";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { AxeResults } from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { PACKAGE_ROOT } from "#core/package-root";
import { obtainChromium } from "#deploy/programs/obtain";
import { run } from "#deploy/programs/run";
import type { Client } from "./client.ts";

export const DESKTOP: BrowserContextOptions = { viewport: { width: 1360, height: 860 } };
export const PHONE: BrowserContextOptions = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

/** Builds the console, if it has changed, and starts a browser for it. Call it once Interlock is built. */
export async function startBrowser(): Promise<Browser> {
  await run(process.execPath, [join(PACKAGE_ROOT, "dist/deploy/build-console.js")]);
  const { path, env } = await obtainChromium(console.error);
  return chromium.launch({ executablePath: path, env: { ...process.env, ...env } });
}

/** A page in a context of its own, signed in with the client's key. */
export async function signedInPage(
  browser: Browser,
  client: Client,
  options: BrowserContextOptions = DESKTOP,
): Promise<Page> {
  const page = await browser.newPage({ baseURL: client.url, reducedMotion: "reduce", ...options });
  await page.request.post("/v1/console/session", { data: { key: client.key } });
  return page;
}

/** Collects uncaught errors, and whatever the content security policy refused. */
export function faultsOf(page: Page): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  return faults;
}

/** What axe finds wrong with the page as it stands, by all of its default rules. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  if (await page.evaluate("typeof axe === 'undefined'")) {
    await page.evaluate(await readFile(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  const { violations } = await page.evaluate<AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })");
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
