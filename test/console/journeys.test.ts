import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { accessibilityFaults, DESKTOP, faultsOf, PHONE, signedInPage, startBrowser } from "#test/support/browser";
import { sharedInterlock } from "#test/support/interlock";

let interlock, browser;
beforeAll(async () => {
  interlock = await sharedInterlock();
  browser = await startBrowser();
});
afterAll(() => browser?.close());

const REFUNDS = { name: "Big refunds", condition: 'tool.name == "payments.refund" && params.amount > 500' };
const refund = (amount) => ({ agent: { name: "support-bot" }, tool: { name: "payments.refund" }, params: { amount } });
const decide = async (org, action) => (await org.post("/v1/decisions", action)).body;
const button = (page, name) => page.getByRole("button", { name, exact: true });
const sees = (page, text) => page.getByText(text).first().waitFor();
const passesAxe = async (page) => expect(await accessibilityFaults(page)).toEqual([]);

/** Every journey also fails on an uncaught error or a breach of the content security policy. */
function watched(page) {
  const faults = faultsOf(page);
  page.setDefaultTimeout(20_000);
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Typing over a selection has Chromium itself copy its colours inline, which the policy refuses and reports. */
async function retype(editor, text) {
  for (const key of ["ControlOrMeta+a", "Backspace"]) await editor.press(key);
  await editor.page().keyboard.insertText(text);
}

async function open(client, path, options = DESKTOP) {
  const page = watched(await signedInPage(browser, client, options));
  await page.goto(`/#/${path}`);
  return page;
}

test("a link signs in once, a key signs in after it, and scripts can read neither", async () => {
  const org = await interlock.newOrg();
  const { code } = (await org.post("/v1/console/codes", { key: org.key })).body;
  const page = watched(await browser.newPage({ baseURL: org.url }));
  await page.goto(`/#/sign-in/${code}`);
  await sees(page, "No decisions yet");
  expect(page.url()).not.toContain(code);

  await button(page, "Sign out").click();
  await sees(page, "Sign in to Interlock");
  await page.goto(`/#/sign-in/${code}`);
  await sees(page, "already used");
  await passesAxe(page);
  await page.goto("/#/rules");
  await page.getByLabel("Your key").fill(org.key);
  await page.keyboard.press("Enter");
  await sees(page, "No rules yet");
  expect(await page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]")).toEqual(["", 0, 0]);
});

test("a rule is written in plain words, is in force at once, and is switched to observe in one click", async () => {
  const org = await interlock.newOrg();
  for (const amount of [20, 700]) await decide(org, refund(amount));
  const page = await open(org, "rules/new");
  await page.getByLabel("Say it in plain words").fill("refunds above 500 need approval");
  await button(page, "Write the rule").click();
  await page.locator(".readback", { hasText: "500" }).waitFor();
  await sees(page, "1 of 2 past decisions would change");
  await passesAxe(page);
  await button(page, "Save rule").click();
  await sees(page, "The rule is in force.");
  expect((await decide(org, refund(900))).verdict).toBe("require_approval");

  await page.getByRole("switch", { checked: true }).click();
  await page.getByRole("switch", { checked: false }).waitFor();
  expect((await decide(org, refund(900))).verdict).toBe("allow");
  await page.reload();
  await sees(page, "would have held 1");
  await passesAxe(page);
  await page.getByRole("searchbox").fill("nothing of the kind");
  await sees(page, "No rule matches");
  await page.getByRole("searchbox").fill('== "PAYMENTS.refund');
  await page.getByRole("switch").waitFor();
});

test("the editor completes variables and seen tools, marks a mistake in place, and saves only what changed", async () => {
  const org = await interlock.newOrg();
  await decide(org, refund(20));
  const { id } = (await org.post("/v1/rules", { ...REFUNDS, verdict: "block" })).body;
  const page = await open(org, `rules/${id}`, { ...DESKTOP, colorScheme: "dark" });
  const editor = page.getByRole("textbox", { name: "Condition" });
  await retype(editor, 'tool.nmae == "x"');
  expect(await page.locator(".cm-lintRange-error").first().textContent()).toContain("nmae");
  await passesAxe(page);

  await retype(editor, "");
  await page.keyboard.type("tool.na");
  await page.getByRole("option", { name: /^tool\.name/ }).click();
  await page.keyboard.type(' == "pay');
  await page.getByRole("option", { name: "payments.refund" }).click();
  await org.patch(`/v1/rules/${id}`, { reason: "A colleague's edit" });
  await button(page, "Save rule").click();
  await sees(page, "The rule is saved.");
  expect((await org.get(`/v1/rules/${id}`)).body).toMatchObject({
    condition: 'tool.name == "payments.refund"',
    reason: "A colleague's edit",
  });
});

test("on a phone, an approver sees hostile text as text and big numbers exactly, and approves", async () => {
  const org = await interlock.newOrg();
  const group = (await org.post("/v1/approval-groups", { name: "Finance", members: ["ap@example.org"] })).body;
  await org.post("/v1/rules", { ...REFUNDS, verdict: "require_approval", approval_group_id: group.id });
  const page = await open(await org.newKey({ role: "approver", email: "ap@example.org" }), "", {
    ...PHONE,
    colorScheme: "dark",
  });
  await sees(page, "Nothing is waiting");
  expect(await page.locator("nav a").allTextContents()).toEqual(["Approvals"]);

  const params = '{"amount":900.10,"account":1300000000000000001,"note":"<img src=x>\\u202Efdp\\u200B"}';
  const { approval } = await decide(org, JSON.stringify(refund(0)).replace('{"amount":0}', params));
  await page.getByRole("link", { name: /payments\.refund/ }).click();
  await sees(page, "invisible or direction-changing");
  expect(page.url()).toBe(`${org.url}/#/approvals/${approval.id}`);
  expect(await page.locator(".params dd").allTextContents()).toEqual([
    "900.10",
    "1300000000000000001",
    "<img src=x>U+202EfdpU+200B",
  ]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(PHONE.viewport.width);
  await passesAxe(page);
  await page.getByLabel("Comment").fill("Photos checked");
  await button(page, "Approve").click();
  await sees(page, "may run this exact action");
  expect((await org.get(`/v1/approvals/${approval.id}`)).body).toMatchObject({
    state: "approved",
    groups: [{ answers: [{ approver: "ap@example.org", comment: "Photos checked" }] }],
  });
});

test("an admin denies by keyboard, and makes a group", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { ...REFUNDS, verdict: "require_approval" });
  const { approval } = await decide(org, refund(900));
  const page = await open(org, "approvals");
  await page.getByLabel("Comment").focus();
  await passesAxe(page);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await sees(page, "Denied. The action will not run.");
  expect((await org.get(`/v1/approvals/${approval.id}`)).body.state).toBe("denied");

  await page.getByRole("link", { name: "Groups" }).click();
  await button(page, "New group").first().click();
  await page.keyboard.type("Finance");
  await page.getByLabel("Members").fill("ap@example.org\nar@example.org");
  await passesAxe(page);
  await button(page, "Save group").click();
  await sees(page, "The group is saved.");
  expect((await org.get("/v1/approval-groups")).body.data).toMatchObject([
    { name: "Finance", members: ["ap@example.org", "ar@example.org"] },
  ]);
});

test("a viewer follows the feed, filters it and opens a decision, and is offered no change", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { ...REFUNDS, verdict: "block" });
  const page = await open(await org.newKey({ role: "viewer" }), "decisions");
  await sees(page, "No decisions yet");
  await decide(org, refund(20));
  const trace = "4bf92f3577b34da6a3ce929d0e0e4736";
  const action = { ...refund(900), session_id: "s-1", params: { amount: 900, to: "ana@example.org" } };
  await org.post("/v1/decisions", action, { traceparent: `00-${trace}-00f067aa0ba902b7-01` });
  await page.locator("tbody tr").nth(1).waitFor();
  await sees(page, "2 decisions");
  await passesAxe(page);

  await page.getByRole("combobox", { name: "Verdict" }).selectOption("block");
  await page.locator("tbody tr").nth(1).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "payments.refund" }).click();
  const sheet = page.getByRole("dialog");
  await sheet.getByRole("link", { name: "Big refunds" }).waitFor();
  for (const text of [trace, "pii.email", "s-1"]) expect(await sheet.textContent()).toContain(text);
  await passesAxe(page);
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Rules" }).click();
  await sees(page, "stopped 1");
  expect(
    await page
      .getByRole("switch")
      .or(page.getByRole("link", { name: "New rule" }))
      .count(),
  ).toBe(0);
});

test("an agent with an awkward name is given a budget, quarantined and released", async () => {
  const org = await interlock.newOrg();
  const action = { ...refund(20), agent: { name: "ops/bot 100%?" }, cost: { estimated_usd: 0.5 } };
  await decide(org, action);
  const page = await open(org, "agents");
  await page.getByRole("link", { name: "ops/bot" }).waitFor();
  await passesAxe(page);
  await page.getByRole("link", { name: "ops/bot" }).click();
  await button(page, "Edit").click();
  await page.getByLabel("Daily budget").fill("2");
  await button(page, "Save agent").click();
  await sees(page, "$0.50 of $2.00");

  await button(page, "Quarantine").click();
  await button(page, "Quarantine agent").click();
  await sees(page, "Every action of this agent is refused.");
  expect((await decide(org, action)).verdict).toBe("quarantine");
  await passesAxe(page);
  await button(page, "Release").click();
  await page.getByLabel("Reason").fill("Looked into it");
  await button(page, "Release agent").click();
  await button(page, "Quarantine").waitFor();
  expect((await decide(org, action)).verdict).toBe("allow");
});

test("a policy is edited with its mistakes in place, applied, compared and rolled back", async () => {
  const org = await interlock.newOrg();
  const policy = (decision) =>
    `version: "1.0"\nid: shop\ndefault_decision: allow\nrules:\n  - id: refunds\n    when: { targets: [payments.refund] }\n    decision: ${decision}\n    reason: Refunds\n`;
  await org.post("/v1/policies", policy("deny"));
  await decide(org, refund(1));
  const page = await open(org, "policies");
  await page.getByRole("link", { name: "shop" }).click();
  const editor = page.getByRole("textbox", { name: "Policy" });
  await retype(editor, policy("escalte"));
  expect(await page.locator(".cm-lintRange-error").first().textContent()).toBe("escalte");
  await passesAxe(page);
  await retype(editor, policy("escalate"));
  await sees(page, "1 decision would be less strict");
  await button(page, "Apply").click();
  await button(page, "Apply policy").click();
  await sees(page, "Revision 2, applied");
  expect((await decide(org, refund(1))).verdict).toBe("escalate");

  await page.getByLabel("Versions").check();
  expect(await page.locator(".diff ins").textContent()).toContain("decision: escalate");
  await passesAxe(page);
  await button(page, "Roll back to revision 1").click();
  await button(page, "Roll back").click();
  await sees(page, "Revision 3, applied");
  expect((await decide(org, refund(1))).verdict).toBe("block");
});

test("the audit screen reports by OWASP risk, exports what verifies offline, and shows tampering", async () => {
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { ...REFUNDS, verdict: "block", owasp: ["ASI02"] });
  const { sequence } = await decide(org, refund(900));
  const page = await open(org, "audit");
  await sees(page, "The journal is intact.");
  await sees(page, "Tool misuse");
  await passesAxe(page);

  const saved = async (name) =>
    (await Promise.all([page.waitForEvent("download"), button(page, name).click()]))[0].path();
  const [file, key] = [await saved("Download the journal"), await saved("Public key")];
  expect(await readFile(file, "utf8")).toContain("payments.refund");
  expect((await org.cli(["audit", "verify", "--file", file, "--key", key])).status).toBe(0);

  await interlock.sql(
    "update journal.records set record = replace(record, 'block', 'allow') where org = $1 and sequence = $2",
    [org.org, sequence],
  );
  await button(page, "Verify again").click();
  await sees(page, `Verification failed at record ${sequence}`);
});
