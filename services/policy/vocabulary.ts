import { LRUCache } from "lru-cache";
import type { Sql } from "#db/database";
import type { DecisionRecord } from "#journal/record";
import { parseJson } from "#json/parse";
import type { JsonObject } from "#json/value";
import type { Vocabulary } from "#language/vocabulary";
import { SeenNames } from "#replay/vocabulary";
import { stretchSince } from "./decisions.ts";

const MAX_RECORDS = 1_000_000;
const MAX_SAMPLES = 10_000;
const MAX_SAMPLE_BYTES = 8192;

/**
 * The latest decision of each agent, and of each tool with each rough size of parameters: enough to meet the optional
 * fields without parsing every record. The samples of larger parameters give only their tool's name.
 */
const SAMPLES = `
  select record, case when octet_length(params) <= ${MAX_SAMPLE_BYTES} then params end as params from journal.decisions
  where org = $1 and sequence = any (array(
    select max(sequence) from journal.decisions where org = $1 and sequence > $2 and sequence <= $3
    group by grouping sets ((agent), (tool, octet_length(params) / 8 % 16))
    order by 1 desc limit ${MAX_SAMPLES}
  )) order by sequence desc`;

/** What each organisation's journal has seen. Each question reads only what was recorded since the last. */
export function vocabularies(sql: Sql): (org: string) => Promise<Vocabulary> {
  const known = new LRUCache<string, { names: SeenNames; through: number }>({
    max: 100,
    // Starting afresh now and then lets go of tools that are no longer used.
    ttl: 24 * 3_600_000,
    memoMethod: () => ({ names: new SeenNames(), through: 0 }),
  });
  return async (org) => {
    const seen = known.memo(org);
    const { through } = await stretchSince(sql, org, Date.now());
    const after = Math.max(seen.through, through - MAX_RECORDS);
    for (const { record, params } of await sql.query<{ record: string; params: string | null }>(SAMPLES, [
      org,
      after,
      through,
    ])) {
      seen.names.add(JSON.parse(record) as DecisionRecord, parseJson(params ?? "{}", "params") as JsonObject);
    }
    seen.through = through;
    return seen.names.vocabulary;
  };
}
