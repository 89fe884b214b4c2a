import { fromBinary } from "@bufbuild/protobuf";
import { RULES_CHANGED } from "#bus/subjects";
import { ledgers } from "#journal/ledger";
import { RulesChangedSchema } from "#proto/snapshot";
import { runService } from "#runtime/service";
import { requiredSetting } from "#runtime/settings";
import { serveCosts } from "./costs.ts";
import { serveDecisions } from "./intake.ts";
import { Lanes } from "./lanes.ts";
import { serveSessions } from "./sessions.ts";

const UNUSED_LANE_MS = 3_600_000;

await runService("decision", (service) => {
  const digestKey = requiredSetting("INTERLOCK_DIGEST_KEY");
  const secretOf = (org: string): string => `${digestKey} ${org}`;
  const lanes = new Lanes(service.bus);
  serveDecisions(service, lanes, secretOf);
  // Not the lanes' ledgers: as a writer of its own, a report or a clearing can claim its turn against them.
  const ledgerOf = ledgers(service.bus);
  serveCosts(service, ledgerOf, secretOf);
  serveSessions(service, ledgerOf, secretOf);

  // Every replica compiles ahead on this hint. If that fails, the organisation's next batch finds out and tries again.
  const compileAhead = async (hint: Uint8Array): Promise<void> =>
    lanes.of(fromBinary(RulesChangedSchema, hint).org).rules.refresh();
  service.nats.subscribe(RULES_CHANGED, { callback: (_, message) => void compileAhead(message.data).catch(() => {}) });

  service.every(UNUSED_LANE_MS, "free unused lanes", () => Promise.resolve(lanes.dropUnused()));
  service.onStop(() => lanes.drain());
});
