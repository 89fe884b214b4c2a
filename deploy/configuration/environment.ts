import type { ServiceName } from "#bus/subjects";
import type { Secrets } from "./secrets.ts";

const WITHOUT_DATABASE: readonly ServiceName[] = ["decision", "firewall", "gateway"];

/** The secrets that one service needs, and no others, as environment variables. */
export function secretEnvironment(service: ServiceName, secrets: Secrets, databaseUrl: string): Record<string, string> {
  return {
    NATS_PASSWORD: secrets.nats_passwords[service],
    ...(!WITHOUT_DATABASE.includes(service) && { DATABASE_URL: databaseUrl }),
    ...(service === "decision" && { INTERLOCK_DIGEST_KEY: secrets.digest_key }),
    ...(service === "registry" && {
      INTERLOCK_BOOTSTRAP_KEY: secrets.admin_key,
      INTERLOCK_CALLOUT_SEED: secrets.callout_seed,
      INTERLOCK_CALLOUT_PASSWORD: secrets.nats_passwords.callout,
    }),
  };
}
