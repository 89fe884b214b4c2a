import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pRetry from "p-retry";
import { InterlockError } from "#core/errors";
import { recommendedPolicy } from "#policy/recommended";
import type { Connection } from "./launch.ts";

export const BASELINES = ["recommended", "none"] as const;
export type Baseline = (typeof BASELINES)[number];

/** Gives the first organisation its first policy. Only a folder's first start does: what is removed stays removed. */
export async function applyBaseline(folder: string, baseline: Baseline, connection: Connection): Promise<void> {
  const marker = join(folder, "baseline");
  if (existsSync(marker)) return;
  if (baseline !== "none") {
    const body = await recommendedPolicy(folder);
    const headers = { authorization: `Bearer ${connection.admin_key}`, "content-type": "application/yaml" };
    await pRetry(
      async () => {
        const response = await fetch(`${connection.url}/v1/policies`, { method: "POST", headers, body });
        const answer = await response.text();
        if (!response.ok) throw new InterlockError("unavailable", `the ${baseline} policy was not applied: ${answer}`);
      },
      { retries: 5, minTimeout: 100 },
    );
  }
  writeFileSync(marker, `${baseline}\n`, { flush: true });
}
