import { structuredPatch } from "diff";
import { History, Undo2 } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { type Policy, PolicyService } from "#proto/rules";
import { useChange, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Confirm } from "../ui/dialog.tsx";
import { Select } from "../ui/form.tsx";
import { Empty, Loaded, Notice } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import { toast } from "../ui/toast.tsx";

const { listPolicyVersions, getPolicy, rollBackPolicy } = PolicyService.method;
const LISTED = 1000;
/** Past this many changed lines a comparison is slow to make, and of no use to read. */
const MAX_CHANGED_LINES = 3000;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function Versions({ current }: { current: Policy }): ReactNode {
  const after = String(Math.max(0, current.revision - LISTED));
  const versions = useRead(listPolicyVersions, { id: current.id, limit: LISTED, after }, { once: true });
  return (
    <Loaded query={versions}>
      {({ data }) => <Comparison current={current} versions={data.filter(({ removed }) => !removed).toReversed()} />}
    </Loaded>
  );
}

function Comparison({ current: { id, revision }, versions }: { current: Policy; versions: Policy[] }): ReactNode {
  const may = useMay();
  const [from, setFrom] = useState(versions[1]?.revision);
  const [to, setTo] = useState(revision);
  const before = useRead(getPolicy, from === undefined ? undefined : { id, revision: from });
  const after = useRead(getPolicy, { id, revision: to });
  const rollBack = useChange(rollBackPolicy, (applied) => toast(`Revision ${applied.revision} is in force.`));
  if (from === undefined) {
    return (
      <div className="card">
        <Empty icon={History} title="This is the first revision">
          Once you apply a change, you can compare the two here and roll back.
        </Empty>
      </div>
    );
  }
  const options = versions.map(
    ({ revision: each, updatedAt, updatedBy }) =>
      [
        String(each),
        `Revision ${each}${each === revision ? " (in force)" : ""} · ${WHEN.format(new Date(updatedAt))} · ${updatedBy}`,
      ] as const,
  );
  return (
    <div className="card">
      <div className="compare">
        <Select label="From" options={options} value={from} onChange={({ target }) => setFrom(Number(target.value))} />
        <Select label="To" options={options} value={to} onChange={({ target }) => setTo(Number(target.value))} />
        {may(rollBackPolicy) && from !== revision && (
          <Confirm
            button={
              <>
                <Undo2 /> Roll back to revision {from}
              </>
            }
            title={`Roll back to revision ${from}?`}
            verb="Roll back"
            change={rollBack}
            onConfirm={() => rollBack.mutateAsync({ id, revision: from })}
          >
            Its text is applied again as revision {revision + 1}, so no version is lost.
          </Confirm>
        )}
      </div>
      <div className="card-body">
        <Loaded query={before}>
          {(old) => <Loaded query={after}>{({ text = "" }) => <Diff before={old.text ?? ""} after={text} />}</Loaded>}
        </Loaded>
      </div>
    </div>
  );
}

function Diff({ before, after }: { before: string; after: string }): ReactNode {
  const patch = useMemo(
    () =>
      structuredPatch("", "", before, after, "", "", {
        context: 4,
        maxEditLength: MAX_CHANGED_LINES,
        stripTrailingCr: true,
      }),
    [before, after],
  );
  if (patch === undefined)
    return <Notice tone="grey">These revisions differ too much to compare here. Use interlock policy diff.</Notice>;
  if (patch.hunks.length === 0) return <Notice tone="grey">These revisions have the same text.</Notice>;
  return patch.hunks.map(({ newStart, lines }) => (
    <div key={newStart} className="diff">
      <small>From line {newStart}</small>
      {lines
        .filter((line) => line[0] !== "\\")
        .map((line, index) => {
          const Line = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
          return (
            <Line key={index}>
              <Text>{`${line[0]} ${line.slice(1)}`}</Text>
            </Line>
          );
        })}
    </div>
  ));
}
