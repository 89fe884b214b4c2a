import type { JournalRecord } from "#journal/record";
import { liftMembers } from "#json/members";

/** A record as `GET /v1/journal` lists it, with its parameters still as text. */
export type Listed<Record = JournalRecord> = Record & {
  sequence: number;
  hash: string;
  params?: string;
  erased_by?: number;
};

export function readRecord<Record = JournalRecord>(text: string): Listed<Record> {
  const { rest, texts } = liftMembers(text, ["params"]);
  return { ...(JSON.parse(rest) as Listed<Record>), params: texts.get("params") };
}
