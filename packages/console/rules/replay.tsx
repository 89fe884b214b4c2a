import type { MessageInitShape } from "@bufbuild/protobuf";
import { ArrowRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { AuditService } from "#proto/audit";
import { type ReplayReport, type ReplayRequestSchema, ReplayService } from "#proto/replay";
import { useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { VerdictBadge } from "../ui/badges.tsx";
import { counted, number } from "../ui/format.ts";
import { Loaded, Notice, Section } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";

const { replay } = ReplayService.method;
/** About a second's work, so it can follow each edit. The rest of the journal is replayed on request. */
const LATEST = 100_000n;
const SAMPLES = 3;

/** What a draft would have changed. With no draft, it shows `waiting`. */
export function Replay({
  draft,
  waiting,
}: {
  draft: MessageInitShape<typeof ReplayRequestSchema> | undefined;
  waiting: string;
}): ReactNode {
  const allowed = useMay()(replay);
  const [whole, setWhole] = useState(false);
  const head = useRead(AuditService.method.listRecords, { limit: 1, params: false }, { once: true });
  const length = head.data?.head ?? 0n;
  const after = whole || length <= LATEST ? 0n : length - LATEST;
  const report = useRead(replay, allowed && draft && !head.isPending ? { ...draft, after } : undefined, { once: true });
  if (!allowed) return null;
  const widen = draft && after > 0n && (
    <button type="button" className="small" onClick={() => setWhole(true)}>
      Replay the whole journal
    </button>
  );
  return (
    <Section title="Replay" aside={widen}>
      {draft ? (
        <Loaded query={report}>{(data) => <Outcome report={data} />}</Loaded>
      ) : (
        <p className="muted">{waiting}</p>
      )}
    </Section>
  );
}

function Outcome({
  report: { evaluated, changed, looser, observed, unjudged, changes, samples },
}: {
  report: ReplayReport;
}): ReactNode {
  if (evaluated === 0n) return <p className="muted">There are no past decisions to try it on.</p>;
  return (
    <>
      <p role="status">
        <strong>
          {number(changed)} of {counted(evaluated, "past decision")}
        </strong>{" "}
        would change.
        {observed > 0n && ` ${number(observed)} would be stricter if what only observes were active.`}
        {unjudged > 0n && ` ${number(unjudged)} could not be judged, because a value was masked or erased.`}
      </p>
      {looser > 0n && <Notice tone="amber">{counted(looser, "decision")} would be less strict.</Notice>}
      {changes.length > 0 && (
        <ul className="boxed">
          {changes.map(({ from, to, count }) => (
            <li key={from + to}>
              <div className="spread">
                <div className="cluster">
                  <VerdictBadge verdict={from} /> <ArrowRight /> <span className="unseen">becomes</span>{" "}
                  <VerdictBadge verdict={to} />
                </div>
                <strong>{number(count)}</strong>
              </div>
              {samples
                .filter((sample) => sample.from === from && sample.to === to)
                .slice(0, SAMPLES)
                .map(({ sequence, agent, tool }) => (
                  // In another tab, so that the draft is not lost.
                  <Link key={sequence} className="clip sample" to={`/decisions/${sequence}`} target="_blank">
                    <Text>{agent}</Text> · <Text>{tool}</Text> · decision {number(sequence)}
                  </Link>
                ))}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
