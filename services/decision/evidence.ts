import type { BusClient } from "#bus/client";
import { pack } from "#core/packed";
import { decodeScan } from "#detectors/batch";
import type { Request } from "#engine/request";
import { FirewallService } from "#proto/firewall";
import { RiskService } from "#proto/risk";
import type { Traces } from "#telemetry/tracing";
import { type Job, type ReadyJob, sampledTraces } from "./job.ts";

const FIREWALL_TIMEOUT_MS = 3000;
const RISK_TIMEOUT_MS = 500;

export interface AdmittedJob {
  job: Job;
  request: Request;
}

/** Asks the firewall and the risk service about one organisation's batches, side by side. */
export class Witnesses {
  readonly #bus: BusClient;
  readonly #org: string;
  /** The risk service's last request ran out of time. Until one comes back, batches do not wait for it. */
  #riskHangs = false;

  constructor(bus: BusClient, org: string) {
    this.#bus = bus;
    this.#org = org;
  }

  /** Fails if the firewall does. Without the risk service it goes on, and rules that read risk are unjudged. */
  async ask(jobs: readonly AdmittedJob[]): Promise<ReadyJob[]> {
    const traces = sampledTraces(jobs);
    const params = pack(jobs.map(({ request }) => request.paramsText));
    const conduct = this.#conduct(jobs, traces);
    const scans = await this.#bus.call(
      FirewallService.method.scanBatch,
      { params },
      { traces, timeoutMs: FIREWALL_TIMEOUT_MS },
    );
    const points = this.#riskHangs ? undefined : await conduct;
    return jobs.map(({ job, request }, index) => {
      const { findings, injection } = decodeScan(scans, index);
      return { job, request, evidence: { findings, injection, conductPoints: points?.[index] }, earlier: undefined };
    });
  }

  async #conduct(jobs: readonly AdmittedJob[], traces: Traces): Promise<number[] | undefined> {
    const askedAt = Date.now();
    const question = { org: this.#org, agents: pack(jobs.map(({ request }) => request.stored.agent)) };
    const answer = await this.#bus
      .call(RiskService.method.getConduct, question, { traces, timeoutMs: RISK_TIMEOUT_MS })
      .catch(() => undefined);
    this.#riskHangs = answer === undefined && Date.now() - askedAt >= RISK_TIMEOUT_MS;
    return answer?.points;
  }
}
