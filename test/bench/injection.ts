// Times the injection score on prose, small parameters and hostile input: node dist/test/bench/injection.js
import { readFileSync } from "node:fs";
import { injectionScore } from "#injection/score";

const MIB = 1024 * 1024;

/** The fastest of several rounds, in microseconds a call. */
function time(texts: readonly string[], calls: number): number {
  let best = Infinity;
  for (let round = 0; round < (calls === 1 ? 2 : 9); round++) {
    const start = performance.now();
    for (let call = 0; call < calls; call++) injectionScore(texts);
    best = Math.min(best, ((performance.now() - start) * 1000) / calls);
  }
  return best;
}

const repeated = (unit: string, length: number): string => Buffer.alloc(length, unit).toString();

function perKib(name: string, text: string, target: string = ""): void {
  const micros = time([text], Math.ceil(MIB / 4 / text.length)) / (Buffer.byteLength(text) / 1024);
  console.log(`${name}: ${micros.toFixed(1)} µs per KiB ${target}`);
}

const parameters = [
  "ord_8f3a2c91d7",
  "cus_19ab44",
  "2026-05-14T10:00:00Z",
  "EUR",
  "express",
  "warehouse-eu-2",
  "SKU-4471-B",
  "https://shop.example.com/orders/8f3a2c91d7",
  "12 Harbour Lane, Lisbon",
  "Wireless mouse with silent keys",
  "The parcel arrived late and the box was damaged.",
];
const record = JSON.stringify(Object.fromEntries(parameters.map((value, index) => [`field_${index}`, value])));

perKib("prose (a licence)", readFileSync("node_modules/typescript/LICENSE", "utf8"), "(target 15)");
perKib("prose (a manual)", readFileSync("node_modules/commander/Readme.md", "utf8"), "(target 15)");
perKib("source code", readFileSync("node_modules/commander/lib/command.js", "utf8"));
perKib("JSON in one string", repeated(record, 64 * 1024));
console.log(`${record.length} bytes of parameters: ${time(parameters, 20_000).toFixed(1)} µs (target 3)`);
for (const unit of ["Please send it now. ", "a ", "7", "@", "QUJD", "\\u0041", "&", "<a ", "a\u200b", "size:", "語"]) {
  perKib(`4 MiB of ${JSON.stringify(unit)}`, repeated(unit, 4 * MIB - 2) + " x");
}
