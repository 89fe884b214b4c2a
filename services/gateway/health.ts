import type { FastifyInstance } from "fastify";
import { LRUCache } from "lru-cache";
import { InterlockError, toInterlockError } from "#core/errors";
import { makeKey } from "#core/keys";
import { AccessService } from "#proto/access";
import { DecisionService } from "#proto/decision";
import { FirewallService } from "#proto/firewall";
import { JournalService } from "#proto/journal";
import type { Service } from "#runtime/service";

const PROBE = { timeoutMs: 2000 };
/** `/readyz` needs no key, so however often it is asked, the services are asked at most this often. */
const REMEMBER_MS = 250;

/** `/healthz`: this process answers. `/readyz`: so does everything that a decision over HTTP cannot do without. */
export function serveHealth(app: FastifyInstance, service: Service): void {
  const probes = new LRUCache<"missing", string[]>({ max: 1, ttl: REMEMBER_MS, fetchMethod: () => missing(service) });
  app.get("/healthz", () => ({ status: "ok" }));
  app.get("/readyz", async () => {
    if (service.stopping.aborted) throw new InterlockError("unavailable", "not ready: the gateway is stopping");
    const names = service.connected() ? await probes.forceFetch("missing") : ["NATS"];
    if (names.length > 0) throw new InterlockError("unavailable", `not ready: waiting for ${names.join(", ")}`);
    return { status: "ready" };
  });
}

async function missing({ bus }: Service): Promise<string[]> {
  const probes = {
    decision: bus.call(DecisionService.method.decideMany, {}, PROBE),
    firewall: bus.call(FirewallService.method.scanBatch, {}, PROBE),
    // These two read PostgreSQL. Refusing a key that nobody holds is the registry's healthy answer.
    journal: bus.call(JournalService.method.getHeads, {}, PROBE),
    registry: bus.call(AccessService.method.authenticate, { key: makeKey() }, PROBE).catch((error: unknown) => {
      if (toInterlockError(error).code !== "unauthenticated") throw error;
    }),
  };
  const results = await Promise.allSettled(Object.values(probes));
  return Object.keys(probes).filter((_name, index) => results[index]?.status === "rejected");
}
