const KIB = 1024;
const MIB = 1024 * KIB;

/** Every limit that a user can meet. Past one, the input is refused at once. */
export const LIMITS = {
  paramsBytes: 4 * MIB,
  paramsDepth: 100,
  /** The largest parameters, and room for the rest of the action. */
  requestBytes: 4 * MIB + 64 * KIB,
  conditionBytes: 16 * KIB,
  policyBytes: 4 * MIB,
  rulesPerOrg: 50_000,
  ruleBytesPerOrg: 32 * MIB,
  /** One agent's settings, or the defaults: about 700 permissions. */
  agentSettingsBytes: 32 * KIB,
  costPerRule: 1_000_000,
  costPerDecision: 10_000_000,
  historyWindowMs: 31 * 24 * 3_600_000,
  /** Different `history` questions in one organisation's rules. Each costs a write for every action that it counts. */
  countersPerOrg: 200,
  /** Findings listed in one reply or record. Masking is never capped. */
  listedFindings: 100,
  /** Rules listed in each of one decision's `matched`, `observed` and `absent`. All of them count towards its verdict. */
  listedRules: 100,
  /** Samples that a replay gives of each kind of change. */
  replaySamples: 10,
  actionsPerBatch: 256,
} as const;
