// The detectors' accuracy and speed beside secretlint and @openai/guardrails.
// Usage: node dist/test/bench/firewall-peers.js LABELLED.jsonl
// Each line is {"text", "spans": [{"start", "end", "class"}]}. The peers are installed in a cache on first use.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CARD, EMAIL, IBAN, PHONE, SSN, isSecret } from "#detectors/classes";
import { scanText } from "#detectors/scan";
import { CREDENTIAL_KINDS, credential } from "#test/support/sensitive";

interface Span {
  class: string;
  start: number;
  end: number;
}
interface Row {
  text: string;
  spans: Span[];
}
type Detector = (text: string) => Promise<Span[]> | Span[];

interface Secretlint {
  lintSource(input: object): Promise<{ messages: { range: [number, number] }[] }>;
}
interface Guardrails {
  pii(
    context: object,
    text: string,
    config: object,
  ): Promise<{ info: { detected_entities: Record<string, string[]> } }>;
  secretKeysCheck(context: object, text: string, config: object): Promise<{ tripwireTriggered: boolean }>;
}

const PRESET = "@secretlint/secretlint-rule-preset-recommend";
const PEERS = ["@secretlint/core@12.0.0", `${PRESET}@12.0.0`, "@openai/guardrails@0.2.1"];
const ENTITIES = { EMAIL_ADDRESS: EMAIL, US_SSN: SSN, IBAN_CODE: IBAN, CREDIT_CARD: CARD, PHONE_NUMBER: PHONE };

const [path, cache = "node_modules/.cache/firewall-peers"] = process.argv.slice(2);
if (path === undefined) {
  console.error("Usage: firewall-peers.js LABELLED.jsonl [CACHE_FOLDER]");
  process.exit(2);
}
const rows = readFileSync(path, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line) as Row);

if (!existsSync(join(cache, "node_modules", "@openai"))) {
  mkdirSync(cache, { recursive: true });
  execFileSync("npm", ["install", "--ignore-scripts", "--prefix", cache, ...PEERS], { stdio: "inherit" });
}
const fromCache = createRequire(resolve(cache, "index.js"));
const load = async <Module>(name: string): Promise<Module> =>
  (await import(pathToFileURL(fromCache.resolve(name)).href)) as Module;
const secretlint = await load<Secretlint>("@secretlint/core");
const { creator } = await load<{ creator: unknown }>(PRESET);
// Its profiler keeps every mark and searches them all on each call, which would be most of the time measured.
const { secretLintProfiler } = await load<{ secretLintProfiler: { mark: () => void } }>("@secretlint/profiler");
secretLintProfiler.mark = () => {};
const guardrails = fromCache("@openai/guardrails") as Guardrails;

/** Guardrails reports values, not places, so each occurrence of a value counts as a span. */
function occurrences(text: string, value: string, dataClass: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
    spans.push({ class: dataClass, start, end: start + value.length });
  }
  return spans;
}

const DETECTORS: Record<string, Detector> = {
  interlock: (text) => scanText(text).findings,
  secretlint: async (content) => {
    const { messages } = await secretlint.lintSource({
      source: { content, filePath: "input.txt", ext: ".txt", contentType: "text" },
      options: { config: { rules: [{ id: PRESET, rule: creator }] } },
    });
    return messages.map(({ range: [start, end] }) => ({ class: "secret.any", start, end }));
  },
  guardrails: async (text) => {
    const { info } = await guardrails.pii({}, text, { entities: Object.keys(ENTITIES) });
    const { tripwireTriggered } = await guardrails.secretKeysCheck({}, text, { threshold: "balanced" });
    const spans = Object.entries(ENTITIES).flatMap(([entity, dataClass]) =>
      (info.detected_entities[entity] ?? []).flatMap((value) => occurrences(text, value, dataClass)),
    );
    return tripwireTriggered ? [...spans, { class: "secret.any", start: 0, end: text.length }] : spans;
  },
};

const meets = (span: Span, others: readonly Span[]): boolean =>
  others.some((other) => other.class === span.class && other.start < span.end && span.start < other.end);
const share = (hits: readonly boolean[]): string =>
  hits.length === 0 ? "none" : `${((100 * hits.filter(Boolean).length) / hits.length).toFixed(1)}% of ${hits.length}`;
const hasSecret = (spans: readonly Span[]): boolean => spans.some((span) => isSecret(span.class));

const TARGETS = { [EMAIL]: "98, 98", [SSN]: "98, 98", [IBAN]: "98, 98", [CARD]: "95, 98", [PHONE]: "75, 90" };
// Each peer has a cost per call, so speed is measured on short rows and on the same rows joined into pages.
const pages = Array.from({ length: Math.ceil(rows.length / 20) }, (_, page) =>
  rows
    .slice(page * 20, page * 20 + 20)
    .map(({ text }) => text)
    .join("\n"),
);

async function microsecondsPerKib(detect: Detector, texts: readonly string[]): Promise<string> {
  let best = Infinity;
  for (let round = 0; round < 4; round++) {
    const started = performance.now();
    for (const text of texts) await detect(text);
    best = Math.min(best, performance.now() - started);
  }
  return ((best * 1000 * 1024) / Buffer.byteLength(texts.join(""))).toFixed(1);
}

for (const [name, detect] of Object.entries(DETECTORS)) {
  console.log(`\n${name}`);
  const results: (Row & { found: Span[] })[] = [];
  for (const row of rows) results.push({ ...row, found: await detect(row.text) });
  for (const [dataClass, target] of name === "secretlint" ? [] : Object.entries(TARGETS)) {
    const of = (spans: Span[]): Span[] => spans.filter((span) => span.class === dataClass);
    const recall = share(results.flatMap(({ spans, found }) => of(spans).map((span) => meets(span, found))));
    const precision = share(results.flatMap(({ spans, found }) => of(found).map((span) => meets(span, spans))));
    console.log(`  ${dataClass.padEnd(16)} recall ${recall}, precision ${precision} (targets ${target})`);
  }
  const caught: boolean[] = [];
  for (const kind of CREDENTIAL_KINDS) caught.push(hasSecret(await detect(`Please use ${credential(kind)} for this.`)));
  console.log(`  generated credentials found: ${share(caught)} (our own formats, so this favours us)`);
  console.log(`  rows with a secret reported: ${share(results.map(({ found }) => hasSecret(found)))}`);
  const short = await microsecondsPerKib(
    detect,
    rows.map(({ text }) => text),
  );
  console.log(`  µs per KiB: ${short} on rows, ${await microsecondsPerKib(detect, pages)} on pages (target 25)`);
}
