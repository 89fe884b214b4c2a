import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pRetry from "p-retry";
import { InterlockError } from "#core/errors";
import { unpack } from "#core/packed";
import { Follower } from "#journal/follower";
import { TOPICS } from "#journal/record";
import { RiskService } from "#proto/risk";
import { type Conduct, conductPoints, explainConduct } from "#risk/conduct";
import { Scoreboard } from "#risk/scoreboard";
import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { deleteFaded, loadSnapshots, saveSnapshot } from "./snapshot.ts";

/** Several missed looks at the journal in a row. Past it, a score could be missing the conduct that matters most. */
const MAX_LAG_MS = 5000;
/** How long decisions wait for a replica that may only have missed the end of an outage, and how often. */
const SECOND_CHANCE = { waitMs: 100, everyMs: 1000 };
const SAVE_MS = 5000;
const HOUR_MS = 3_600_000;

export async function startRisk(service: Service): Promise<void> {
  const { serve, stopping } = service;
  const database = await openDatabase(service, 1);
  const boards = await loadSnapshots(database);

  const follower = new Follower(service, {
    topics: TOPICS.conduct | TOPICS.change,
    places: new Map([...boards].map(([org, { place }]) => [org, place])),
    handle: (org, events, through) => {
      const board = boards.get(org) ?? new Scoreboard();
      boards.set(org, board);
      board.fold(events, through);
    },
  });

  const save = async (): Promise<void> => {
    for (const [org, board] of boards) await saveSnapshot(database, org, board);
  };
  service.every(SAVE_MS, "save the snapshot", save);
  service.onStop(save);
  service.every(HOUR_MS, "forget conduct that has faded", () => {
    const before = Date.now() - HOUR_MS;
    for (const board of boards.values()) board.forgetFaded(before);
    return deleteFaded(database, before);
  });

  // Until it has caught up, this replica leaves the requests to the others.
  await pRetry(() => follower.reconcile(), { retries: Infinity, minTimeout: 20, maxTimeout: 250, signal: stopping });

  const secondChances = new LRUCache<string, Promise<unknown>>({
    max: 1000,
    ttl: SECOND_CHANCE.everyMs,
    memoMethod: (org) => Promise.race([follower.catchUp(org).catch(() => {}), sleep(SECOND_CHANCE.waitMs)]),
  });
  const conductOf = (org: string, agents: string): (Conduct | undefined)[] => {
    const board = boards.get(org);
    return unpack(agents).map((agent) => board?.agents.get(agent));
  };

  serve.internal(RiskService.method.getConduct, async ({ org, agents }) => {
    if (follower.lagMs(org) > MAX_LAG_MS) await secondChances.memo(org);
    if (follower.lagMs(org) > MAX_LAG_MS) throw new InterlockError("unavailable", "the risk service lags behind");
    const now = Date.now();
    return { points: conductOf(org, agents).map((conduct) => (conduct ? conductPoints(conduct, now) : 0)) };
  });

  serve.internal(RiskService.method.explainConduct, async ({ org, agents }) => {
    await follower.catchUp(org);
    const now = Date.now();
    return {
      agents: conductOf(org, agents).map((conduct = {}) => ({
        points: conductPoints(conduct, now),
        factors: explainConduct(conduct, now).map(({ name, points, lastAt }) => ({
          name,
          points: Math.round(points * 100) / 100,
          lastAt: new Date(lastAt).toISOString(),
        })),
      })),
    };
  });
}
