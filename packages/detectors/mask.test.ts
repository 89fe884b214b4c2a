import fc from "fast-check";
import { expect, test } from "vitest";
import { CREDENTIAL_KINDS, card, credential, iban, inFours, ssn } from "#test/support/sensitive";
import { containsMask, maskForReply, maskForStorage } from "./mask.ts";
import { findingsIn, scanJson } from "./scan.ts";

const all = () => true;
const mask = (json) => maskForReply(json, scanJson(json).findings, all);
const EMAIL = "[REDACTED:pii.email]";

test("changes only the values, at both levels", () => {
  const params = (first, second) => ({ cmd: `send --to "${first}"`, note: `🎉 hi\n${second}`, n: 3 });
  const json = JSON.stringify(params("ana@example.org", "bo@example.org"));
  const masked = JSON.stringify(params(EMAIL, EMAIL));
  expect(mask(json)).toBe(masked);
  expect(mask(JSON.stringify({ body: json }))).toBe(JSON.stringify({ body: masked }));
});

test("keeps digits, spacing and escapes as they were written", () => {
  const around = (value) => `{ "id": 1300000000000000001, "b": 1.50, "s": "\\u00e9 ${value}\\/" }`;
  expect(mask(around("ana@example.org"))).toBe(around(EMAIL));
});

test("a number becomes a string at any depth", () => {
  const nest = (json) => JSON.stringify({ s: JSON.stringify({ s: json }) });
  expect(mask(nest(`{"n":-${card()}}`))).toBe(nest('{"n":"[REDACTED:pii.credit_card]"}'));
});

test("so does a number in JSON that a command holds", () => {
  const command = (value) => `curl -d '{"n": ${value}}' -d "{\\"n\\":${value.replaceAll('"', '\\"')}}"`;
  expect(JSON.parse(mask(JSON.stringify([command(card())])))).toEqual([command('"[REDACTED:pii.credit_card]"')]);
});

test("masked keys stay distinct", () => {
  const masked = mask(JSON.stringify({ "ana@example.org": 1, [EMAIL]: 2, "bo@example.org": 3 }));
  expect(JSON.parse(masked)).toEqual({ "[REDACTED:pii.email#2]": 1, [EMAIL]: 2, "[REDACTED:pii.email#3]": 3 });
});

test("a reply masks the wanted classes, and storage the protected ones", () => {
  const text = `ana@example.org, ${inFours(card())}, ${inFours(iban())}, ${ssn()}, ${credential()}`;
  const findings = findingsIn(text);
  expect(maskForReply(text, findings, (name) => name === "pii.email")).toBe(text.replace("ana@example.org", EMAIL));
  expect(maskForStorage(text, findings)).toBe(
    `ana@example.org, [REDACTED:pii.credit_card:${card().slice(-4)}], [REDACTED:pii.iban:${iban().slice(-4)}], ` +
      "[REDACTED:pii.ssn], [REDACTED:secret.github_token]",
  );
});

test("a card inside an address is masked either way", () => {
  const text = `to.${card()}@example.org`;
  expect(maskForReply(text, findingsIn(text), all)).toBe(EMAIL);
  expect(maskForStorage(text, findingsIn(text))).not.toContain(card());
});

test("knows its own masks", () => {
  expect([EMAIL, "x [REDACTED:pii.iban:12AB#2] y"].map(containsMask)).toEqual([true, true]);
  expect(["[REDACTED]", "[REDACTED:name]", ""].map(containsMask)).toEqual([false, false, false]);
});

const seed = fc.nat(1000);
const protectedValue = fc.oneof(
  seed.map((each) => card(each)),
  seed.map((each) => inFours(iban(each))),
  seed.map(ssn),
  fc.tuple(fc.constantFrom(...CREDENTIAL_KINDS), seed).map(([kind, each]) => credential(kind, each)),
);
const encoded = fc
  .tuple(
    fc.oneof(protectedValue, fc.constantFrom("ana@example.org", "+44 20 7946 0958", "(415) 555-0132")),
    fc.constantFrom(String, encodeURIComponent, btoa, (value) => Array.from(value).join("\u200b")),
  )
  .map(([value, encode]) => encode(value));
const noise = fc.oneof(
  fc.string({ unit: "binary", maxLength: 6 }),
  fc.string({ maxLength: 12 }),
  fc.constantFrom("password=", "token:", "phone", "ssn", "card", "Bearer", "\\", '"', "%", "@", "4155550132", "a://b:"),
);
const text = fc
  .array(fc.tuple(fc.oneof(encoded, noise), fc.constantFrom(" ", ", ", "\n")), { maxLength: 6 })
  .map((parts) => parts.flat().join(""));
const { value: document } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    seed.map((each) => Number(card(each))),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 3 }),
    fc.array(tie("value"), { maxLength: 2 }).map((inner) => JSON.stringify(inner)),
  ),
}));

const size = (value) =>
  typeof value === "object" ? Object.values(value).reduce((sum, each) => sum + size(each), 1) : 1;

test("masked JSON keeps its shape and scans clean", () => {
  fc.assert(
    fc.property(document, (value) => {
      const masked = mask(JSON.stringify(value));
      expect(size(JSON.parse(masked))).toBe(size(value));
      expect(scanJson(masked).findings).toEqual([]);
    }),
    { numRuns: 2000 },
  );
});

test("no protected value reaches storage, whatever stands around it", () => {
  fc.assert(
    fc.property(text, protectedValue, text, (before, value, after) => {
      const json = JSON.stringify({ note: `${before}${value} ${after}` });
      expect(JSON.parse(maskForStorage(json, scanJson(json).findings)).note).not.toContain(value);
    }),
    { numRuns: 2000 },
  );
});

test("any text gives ordered spans inside it", () => {
  const pieces = fc.array(fc.oneof(encoded, noise, fc.constantFrom(..."{}[]:,1-".split(""))), { maxLength: 12 });
  fc.assert(
    fc.property(pieces, (parts) => {
      const input = parts.join("");
      for (const findings of [scanJson(input).findings, findingsIn(input)]) {
        const froms = findings.map(({ from }) => from);
        expect(froms).toEqual(froms.toSorted((a, b) => a - b));
        expect(findings.filter(({ from, to }) => !(from >= 0 && from < to && to <= input.length))).toEqual([]);
      }
    }),
    { numRuns: 2000 },
  );
});
