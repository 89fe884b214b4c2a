import type { BusClient } from "#bus/client";
import { pack } from "#core/packed";
import { decodeScan } from "#detectors/batch";
import type { Request } from "#engine/request";
import { FirewallService } from "#proto/firewall";
import type { Conduct } from "./conduct.ts";
import { type Job, type ReadyJob, sampledTraces } from "./job.ts";

const FIREWALL_TIMEOUT_MS = 3000;

export interface AdmittedJob {
  job: Job;
  request: Request;
}

/**
 * Asks the firewall and the risk service about a batch, side by side. Fails if the firewall does. Without the risk
 * service it goes on, and rules that read risk are unjudged.
 */
export async function gatherEvidence(
  bus: BusClient,
  conduct: Conduct,
  jobs: readonly AdmittedJob[],
): Promise<ReadyJob[]> {
  const traces = sampledTraces(jobs);
  const params = pack(jobs.map(({ request }) => request.paramsText));
  const [scans, points] = await Promise.all([
    bus.call(FirewallService.method.scanBatch, { params }, { traces, timeoutMs: FIREWALL_TIMEOUT_MS }),
    conduct.of(
      jobs.map(({ request }) => request.stored.agent),
      traces,
    ),
  ]);
  return jobs.map(({ job, request }, index) => {
    const { findings, injection } = decodeScan(scans, index);
    const conductPoints = points?.get(request.stored.agent);
    return { job, request, evidence: { findings, injection, conductPoints }, earlier: undefined };
  });
}
