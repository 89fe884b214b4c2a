// The firewall's speed on generated inputs: ordinary ones, then 4 MiB of each thing that could make it slow.
// Usage: node dist/test/bench/firewall.js [PATTERN]   (only the inputs whose name matches)
import { LIMITS } from "#core/limits";
import { Reader } from "#detectors/reader";
import { findingsIn, scanJson } from "#detectors/scan";
import { card, credential, iban, inFours, randomText } from "#test/support/sensitive";

const only = new RegExp(process.argv[2] ?? "");
const hex = (length: number, seed: number): string => randomText(length, seed, "0123456789abcdef");
const uuid = (seed: number): string => hex(32, seed).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

const PROSE =
  "The parcel left our warehouse on Tuesday and should arrive within 3 working days. If nobody is at home, the " +
  "driver leaves it at the nearest collection point, where it's kept for a week. ";

function parameters(seed: number): object {
  return {
    order_id: `B-${7000 + seed}`,
    amount: 120.5 + seed,
    currency: "EUR",
    customer: { name: "Ana Example", tier: "gold", country: "PT" },
    items: [
      { sku: "lamp-04", quantity: 2 },
      { sku: "shade-11", quantity: 1 },
    ],
    reason: "The lamp arrived with a cracked base, and the customer would rather have a refund than a new one.",
    idempotency_key: uuid(seed),
    notify: true,
  };
}

const logLine = (seed: number): string =>
  `2027-01-02T09:30:${10 + (seed % 50)}.${100 + seed}Z INFO request_id=${uuid(seed)} GET /v1/orders/${seed} ` +
  `status=200 duration_ms=${seed % 97} peer=10.0.${seed % 250}.7\n`;
const codeLine = (seed: number): string =>
  `export function total${seed}(order: Order): number {\n  const lines = order.lines.filter((line) => line.open);\n` +
  `  return lines.reduce((sum, line) => sum + line.price * ${seed}, 0); // "net" of tax\n}\n`;
const lines = (count: number, line: (seed: number) => string): string =>
  Array.from({ length: count }, (_, seed) => line(seed)).join("");

const ORDINARY: Record<string, (seed: number) => object> = {
  parameters,
  prose: (seed) => ({ content: `${seed} ${PROSE.repeat(20)}` }),
  code: (seed) => ({ content: lines(20, (line) => codeLine(seed + line)) }),
  logs: (seed) => ({ content: lines(30, (line) => logLine(seed + line)) }),
  "JSON in a string": (seed) => ({ content: JSON.stringify([1, 2, 3, 4, 5].map((each) => parameters(seed + each))) }),
};

/** Each is repeated to fill one string. */
const FILLERS: Record<string, string> = {
  prose: PROSE,
  logs: lines(500, logLine),
  digits: "4",
  "spaced digits": "4 ",
  "groups of three": "415 ",
  "groups of four": "4012 ",
  "signed numbers": "+4412 ",
  "@": "@",
  "a@": "a@",
  "hosts without a domain": "a@bb.cc1.dd1 ",
  "base64 of noise": randomText(4096),
  "base64 of text": btoa(PROSE.slice(0, 180)),
  "short base64": `${btoa("just some words")} `,
  "percent escapes": "%41",
  backslashes: "\\",
  invisibles: "4\u200b",
  "token prefixes": "eyJ-sk-AKIA-",
  assignments: "token=",
  "quoted assignments": "key='",
  dots: "a.",
  colons: "a:",
  "URL schemes": "a://b:",
  "key headers": `${credential("private_key").split("\n", 1).join("")} `,
  brackets: "[",
  "IBAN heads": "DE12 ",
  emails: "ana@example.org ",
  cards: `${inFours(card())}, `,
  IBANs: `${iban()} `,
  phones: "+44 20 7946 0958, ",
  credentials: `${credential()} `,
};

/** Without the byte-by-byte pieces that building leaves, as when it is decoded from a message. */
const asReceived = (json: string): string => Buffer.from(json).toString();
const detectorsOnly = (json: string): void => new Reader().readJson(json, []);

/** The least time of several rounds, in µs an input: other load on the machine only ever adds. */
function microseconds(inputs: readonly string[], work: (input: string) => unknown, rounds: number): number {
  let best = Infinity;
  for (let round = 0; round < rounds; round++) {
    const started = performance.now();
    for (const input of inputs) work(input);
    best = Math.min(best, performance.now() - started);
  }
  return (best * 1000) / inputs.length;
}

function print(name: string, ...cells: string[]): void {
  console.log(name.padEnd(28) + cells.map((cell) => cell.padStart(14)).join(""));
}

print("µs per KiB (target 25)", "bytes", "detectors", "with score");
for (const [name, build] of Object.entries(ORDINARY)) {
  const inputs = Array.from({ length: 200 }, (_, seed) => asReceived(JSON.stringify(build(seed))));
  const bytes = Buffer.byteLength(inputs.join("")) / inputs.length;
  const rounds = Math.ceil(30_000 / bytes);
  const times = [detectorsOnly, scanJson].map((work) => (microseconds(inputs, work, rounds) * 1024) / bytes);
  print(name, bytes.toFixed(0), ...times.map((time) => time.toFixed(1)));
}
const ids = Array.from({ length: 1000 }, (_, seed) => asReceived(uuid(seed)));
print("µs to check a UUID", "36", microseconds(ids, findingsIn, 30).toFixed(2));

print("\nms for 4 MiB (target 150)", "findings", "detectors", "with score");
function large(name: string, unit: string, wrap: (body: string) => string): void {
  if (!only.test(name)) return;
  const json = asReceived(wrap(unit.repeat(Math.floor((LIMITS.paramsBytes - 20) / Buffer.byteLength(unit)))));
  let findings = 0;
  const alone = microseconds([json], detectorsOnly, 2);
  const scored = microseconds([json], (input) => (findings = scanJson(input).findings.length), 1);
  print(name, String(findings), (alone / 1000).toFixed(0), (scored / 1000).toFixed(0));
}
for (const [name, filler] of Object.entries(FILLERS)) {
  large(name, JSON.stringify(filler).slice(1, -1), (body) => `{"content":"${body}"}`);
}
large("records", `${JSON.stringify(parameters(1))},`, (body) => `[${body}0]`);
large("numbers", "0.0123456789,", (body) => `[${body}0]`);
large("tiny strings", '"a",', (body) => `[${body}0]`);
