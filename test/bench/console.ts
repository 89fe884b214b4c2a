// Opens each screen from cold in Chromium, on a large journal with many rules, while decisions keep arriving.
// Usage: node dist/test/bench/console.js [records] [rules] [decisions a second]
import { setTimeout as sleep } from "node:timers/promises";
import { SEGMENT } from "#audit/postings";
import { Database } from "#db/database";
import { headOf, indexedThrough } from "#services/journal/find";
import { indexSegment } from "#services/journal/segments";
import { signedInPage, startBrowser } from "#test/support/browser";
import { startInterlock } from "#test/support/interlock";
import { fillJournal } from "./journal-fill.ts";
import type { Contender } from "./race/load.ts";
import { organisationWith } from "./race/ours.ts";
import { workload } from "./race/workload.ts";

const [RECORDS = 1_000_000, RULES = 10_000, PER_SECOND = 5000] = process.argv.slice(2).map(Number);
const TICK_MS = 20;
const MAX_IN_FLIGHT = 1000;
const WATCH_MS = 1000;
const OPENINGS = 3;
/** Each screen, with what is on it once its data has come. */
const SCREENS = {
  decisions: "tbody tr",
  "decisions?verdict=block": "tbody tr",
  approvals: ".params",
  rules: "tbody tr",
  "rules/new": ".cm-content",
  policies: "tbody tr, .empty",
  agents: "tbody tr",
  audit: ".stat",
};
/** The longest gap between two frames, which is the longest that a click or a key could have waited. */
const LONGEST_FRAME = `new Promise((done) => {
  let last = performance.now(), longest = 0;
  const end = last + ${WATCH_MS};
  requestAnimationFrame(function frame() {
    longest = Math.max(longest, performance.now() - last);
    (last = performance.now()) < end ? requestAnimationFrame(frame) : done(longest);
  });
})`;

const work = workload(RULES);
let decided = 0;

/** Sends at a steady rate, and leaves out what would only queue. */
async function send(nats: Contender, signal: AbortSignal): Promise<void> {
  const inFlight = new Set<Promise<unknown>>();
  const began = performance.now();
  for (let sent = 0; !signal.aborted; await sleep(TICK_MS)) {
    for (; sent < ((performance.now() - began) * PER_SECOND) / 1000; sent++) {
      const action = work.actions[sent % work.actions.length];
      if (action === undefined || inFlight.size >= MAX_IN_FLIGHT) continue;
      // One that fails is not counted, so it shows in the rate that is printed.
      const answer: Promise<unknown> = nats
        .decides(action, "allow")
        .then(
          () => decided++,
          () => undefined,
        )
        .finally(() => inFlight.delete(answer));
      inFlight.add(answer);
    }
  }
  await Promise.all(inFlight);
}

const interlock = await startInterlock();
const database = new Database(interlock.databaseUrl, "bench", 1);
const browser = await startBrowser();
const stop = new AbortController();
try {
  const ours = await organisationWith(interlock, work.rules);
  const { admin } = ours;
  await interlock.halt("journal");
  await fillJournal(database, admin.org, RECORDS);
  const [head, indexed] = [await headOf(database, admin.org), await indexedThrough(database, admin.org)];
  for (let number = indexed / SEGMENT; (number + 1) * SEGMENT <= head; number++) {
    await indexSegment(database, admin.org, number);
  }
  await interlock.resume("journal");
  await admin.get("/v1/journal/checkpoint");

  const sending = send(ours.nats, stop.signal);
  await sleep(5000);
  const [began, before] = [performance.now(), decided];
  for (const [path, ready] of Object.entries(SCREENS)) {
    const openings: string[] = [];
    let frame = 0;
    while (openings.length < OPENINGS) {
      const page = await signedInPage(browser, admin);
      const asked = performance.now();
      await page.goto(`/#/${path}`, { waitUntil: "commit" });
      await page.waitForSelector(ready);
      openings.push((performance.now() - asked).toFixed(0));
      frame = Math.max(frame, await page.evaluate<number>(LONGEST_FRAME));
      await page.close();
    }
    console.log(
      `${path.padEnd(24)} opens in ${openings.join(", ")} ms (target 1000); longest frame ${frame.toFixed(0)} ms (target 200)`,
    );
  }
  const rate = ((decided - before) * 1000) / (performance.now() - began);
  console.log(`${RECORDS} records, ${RULES} rules, ${rate.toFixed(0)} decisions a second (target ${PER_SECOND})`);
  stop.abort();
  await sending;
  await ours.close();
} finally {
  stop.abort();
  await browser.close();
  await database.close();
  await interlock.stop();
}
