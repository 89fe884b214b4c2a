import fc from "fast-check";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { InterlockError } from "#core/errors";
import { draftRule } from "./draft.ts";

const vocabulary = {
  tools: [
    { name: "payments.refund", fields: { amount: "number", currency: "string", order_id: "number", reason: "string" } },
    { name: "payments.transfer", fields: { amount: "number" } },
    { name: "database.delete", fields: { table: "string", dry_run: "boolean", rows: "number" } },
    { name: "database.query", fields: { sql: "string" } },
    { name: "email.send", fields: { recipients: "list", subject: "string", body: "string" } },
    { name: "http.request", server: "api.payments.example.com", fields: { body: "object", "body.amount": "number" } },
    { name: "createPullRequest", server: "github", fields: { title: "string" } },
    { name: "charge", fields: { amount_cents: "number" } },
    { name: "deploy", fields: { force: "boolean" } },
  ],
  teams: ["finance", "customer-support", "sales"],
  environments: ["production", "staging"],
};

const REFUND = 'tool.name == "payments.refund"';
const DEPLOY = 'tool.name == "deploy"';
const EMAIL = 'tool.name == "email.send"';
const LARGE = `${REFUND} && params.amount > 500`;
const NOT_FINANCE = '(!has(agent.team) || agent.team != "finance")';
const ASK = "require_approval";

const UNDERSTOOD = [
  ["refunds above 500 need approval", ASK, LARGE],
  ["A refund above 500 waits for a person.", ASK, LARGE],
  ["\uFEFF  REFUNDS\u00A0over $500\r\nmust be approved ", ASK, LARGE],
  ["Require human review for any refund whose amount exceeds 500", ASK, LARGE],
  ["Don’t allow refunds greater than 500", "block", LARGE],
  ["If the amount is more than 500, send refunds to a manager", "escalate", LARGE],
  ["hold payments.refund when params.amount > 500 for a manager", "escalate", LARGE],
  ["Every deletion stops before it runs.", "block", 'tool.name == "database.delete"'],
  ["A send to more than 1,000 recipients waits for a person.", ASK, `${EMAIL} && params.recipients.size() > 1000`],
  [
    "An agent that spent more than $80 today sends each action to a manager.",
    "escalate",
    "cost.spent_today_usd > 80.0",
  ],
  [
    "block HTTP calls to api.payments.example.com with an amount above 50k",
    "block",
    'tool.kind == "http" && tool.server == "api.payments.example.com" && params.body.amount > 50000',
  ],
  [
    "A production agent asks a person after 10 PM in Paris.",
    ASK,
    'agent.environment == "production" && now.getHours("Europe/Paris") >= 22',
  ],
  ["Refunds over $500 need approval unless the team is finance", ASK, `${LARGE} && ${NOT_FINANCE}`],
  ["Unless the agent is in finance, refunds need approval", ASK, `${REFUND} && ${NOT_FINANCE}`],
  ["block refunds by agents that do not belong to the finance team", "block", `${REFUND} && ${NOT_FINANCE}`],
  ["customer support cannot issue refunds without approval", ASK, `${REFUND} && agent.team == "customer-support"`],
  [
    "refunds and transfers of 100 or more are blocked",
    "block",
    'tool.name in ["payments.refund", "payments.transfer"] && params.amount >= 100',
  ],
  ["block refunds above 500 or deploys with force", "block", `(${LARGE}) || (${DEPLOY} && params.force == true)`],
  ["block refunds above 500 and anything from sales", "block", `(${LARGE}) || agent.team == "sales"`],
  [
    "block refunds if the amount is above 500 or the risk is critical",
    "block",
    `${REFUND} && (params.amount > 500 || agent.risk == "critical")`,
  ],
  ["block charges over $19.99", "block", 'tool.name == "charge" && params.amount_cents > 1999'],
  [
    "block deletions of between 10 and 20 rows",
    "block",
    'tool.name == "database.delete" && params.rows >= 10 && params.rows <= 20',
  ],
  ["no deploys on weekends", "block", `${DEPLOY} && now.getDayOfWeek() in [6, 0]`],
  [
    "block deploys from Friday to Sunday, Tokyo time",
    "block",
    `${DEPLOY} && now.getDayOfWeek("Asia/Tokyo") in [5, 6, 0]`,
  ],
  ["block deploys before 9am and after 6pm", "block", `${DEPLOY} && (now.getHours() >= 18 || now.getHours() < 9)`],
  [
    "block deploys except between 9:30 and 17:00",
    "block",
    `${DEPLOY} && (now.getHours() * 60 + now.getMinutes() < 570 || now.getHours() >= 17)`,
  ],
  [
    "quarantine agents that leak secrets or cards",
    "quarantine",
    "firewall.secrets.size() > 0 || firewall.cards.size() > 0",
  ],
  ["block emails containing personal data", "block", `${EMAIL} && firewall.classes.exists(c, c.glob("pii.*"))`],
  ["quarantine the agent if it sends secrets", "quarantine", "action.outbound && firewall.secrets.size() > 0"],
  ["block deploys outside 09:00-17:00", "block", `${DEPLOY} && (now.getHours() < 9 || now.getHours() >= 17)`],
  ["block prompt injection", "block", "firewall.injection >= 0.5"],
  ["high-risk agents need approval", ASK, 'agent.risk in ["high", "critical"]'],
  ["block everything except queries", "block", 'tool.name != "database.query"'],
  [
    "block more than 5 refunds per hour",
    "block",
    `${REFUND} && history.count("payments.refund", duration("1h")) + 1 > 5`,
  ],
  [
    "refunds totalling more than 1,000 per day need approval",
    ASK,
    `${REFUND} && history.sum("payments.refund", "amount", duration("24h")) + params.amount > 1000`,
  ],
  [
    "block queries containing “DROP  \\ TABLE”",
    "block",
    'tool.name == "database.query" && params.sql.contains("DROP  \\\\ TABLE")',
  ],
  ["block refunds when the currency is EUR or GBP", "block", `${REFUND} && params.currency in ["EUR", "GBP"]`],
  ["block refunds with no reason", "block", `${REFUND} && !has(params.reason)`],
  ["ask me first before creating a pull request", ASK, 'tool.name == "createPullRequest"'],
  ["block payments.* in staging", "block", 'tool.name.glob("payments.*") && agent.environment == "staging"'],
  ['block the tool "files.wipe"', "block", 'tool.name == "files.wipe"'],
  ['block running "rm -rf"', "block", 'action.commands.exists(c, c.runs("rm -rf"))'],
];

it.each(UNDERSTOOD)("%s", (text, verdict, condition) => {
  expect(draftRule(text, vocabulary)).toMatchObject({ verdict, condition });
});

it("names the rule after the sentence, and masks only what was asked", () => {
  expect(draftRule("mask emails and phone numbers.", vocabulary)).toEqual({
    name: "Mask emails and phone numbers",
    condition: "firewall.emails.size() > 0 || firewall.phones.size() > 0",
    verdict: "redact",
    redactClasses: ["pii.email", "pii.phone"],
  });
});

it.each([
  ["block payments", '"payments" could be "payments.refund" or "payments.transfer"'],
  ['block emails unless the recipients end with "@example.com"', "fits no parameter"],
  ["block big refunds", '"big"'],
  ["block the first refund", '"first"'],
  ["block database.delte", 'did you mean "database.delete"'],
  ["block refunds in Paris", '"Paris" is a time zone'],
  ["block deploys to production", '"to production"'],
  ["refunds above 500", "does not say what happens"],
  ["stop", "does not say which actions"],
  ["", "does not say what happens"],
  ["allow only refunds under 50", '"only"'],
  ["refunds under 50 don't need approval", "says what does not happen"],
  ["never block refunds", "second verdict"],
  ["block refunds and block high-risk agents", "second verdict"],
  ["block refunds and secrets", "both at once or either"],
  ["block refunds above 500 and below 100", "both at once or either"],
  ["block all tools except queries in production", "both at once or either"],
  ["block refunds in production above 500 or on Sundays", "more than one way"],
  ["block refunds above 500 or transfers above 900 in production", "one of these tools or all"],
  ["block more than 5 refunds", "needs a period"],
  ["block refunds above 500 per day", '"per day"'],
  ["block refunds above 500 EUR", "names a currency"],
  ["block refunds above 1,5", '"above 1,5"'],
  ["block refunds after 10", '"after 10"'],
  ["block emails above 500", 'fits no parameter seen on "email.send"'],
  ['block emails containing "x"', 'could be about "subject" or "body"'],
  ["block requests after 10pm", "may or may not mean a tool"],
  ["block more than 5 refunds in 60 days", "at most 31 days"],
])("refuses %j", (text, part) => {
  const refusal = expect.objectContaining({ code: "not_understood", message: expect.stringContaining(part) });
  expect(() => draftRule(text, vocabulary)).toThrow(refusal);
  expect(() => draftRule(text, vocabulary)).toThrow(/for example: /);
});

it("refuses a word that it does not know, wherever it stands", () => {
  for (const [text] of UNDERSTOOD.filter(([sentence]) => !/["“]|currency/.test(sentence))) {
    const words = text.trim().split(/\s+/);
    for (let at = 0; at <= words.length; at++) {
      expect(() => draftRule(words.toSpliced(at, 0, "zorply").join(" "), vocabulary)).toThrow(InterlockError);
    }
  }
});

it("answers any jumble of its own words with a rule or a refusal", () => {
  const word = fc.constantFrom(...UNDERSTOOD.flatMap(([text]) => text.split(" ")));
  fc.assert(
    fc.property(fc.array(word, { maxLength: 5 }), (words) => {
      let outcome = "drafted";
      try {
        draftRule(`block ${words.join(" ")}`, vocabulary);
      } catch (error) {
        outcome = error.code;
      }
      expect(["drafted", "not_understood"]).toContain(outcome);
    }),
    { numRuns: 1500 },
  );
});

it("understands every example in the manual", () => {
  const examples = [...readFileSync("docs/plain-language.md", "utf8").matchAll(/^\|[^|]+\| (_.+_) +\|$/gm)];
  const sentences = examples.flatMap(([, cell]) => cell.slice(1, -1).split("_; _"));
  expect(sentences.length).toBeGreaterThan(20);
  for (const sentence of sentences) expect(draftRule(sentence, vocabulary).condition).not.toBe("true");
});
