import { type ReactNode, useEffect, useState } from "react";
import { useBlocker, useNavigate, useParams } from "react-router";
import { type Policy, PolicyService } from "#proto/rules";
import { SLOW_MS, useChange, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Editor, Problems, problemsOf } from "../editor/editor.tsx";
import { Replay } from "../rules/replay.tsx";
import { Confirm, ConfirmRemoval, Dialog } from "../ui/dialog.tsx";
import { Segments } from "../ui/form.tsx";
import { Loaded, Notice, Page, Section } from "../ui/layout.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Ago, useSettled } from "../ui/time.tsx";
import { toast } from "../ui/toast.tsx";
import { policyPath } from "./policies-page.tsx";
import { Versions } from "./versions.tsx";

const { getPolicy, checkPolicy, applyPolicy, removePolicy } = PolicyService.method;
const BACK = { to: "/policies", label: "Policies" };
const VIEWS = [
  ["text", "Text"],
  ["versions", "Versions"],
] as const;
/** Passed to a navigation that follows a saved change, which has nothing to lose. */
const SAVED = "saved";

const STARTER = `version: "1.0"
id: my-policy
default_decision: allow # when no rule below matches

rules:
  - id: no-recursive-delete
    when:
      commands: ["rm -rf", "kubectl delete"]
    decision: deny
    reason: Recursive deletion is not allowed.
`;

export function PolicyPage(): ReactNode {
  const { id } = useParams();
  const navigate = useNavigate();
  const [view, setView] = useState("text");
  const query = useRead(getPolicy, id === undefined ? undefined : { id }, { every: SLOW_MS });
  const remove = useChange(removePolicy, () => navigate(BACK.to, { state: SAVED }));
  const removable = useMay()(removePolicy);
  if (id === undefined) {
    return (
      <Page title="New policy" back={BACK}>
        <Workbench saved={undefined} />
      </Page>
    );
  }
  const { data } = query;
  const lead = data && (
    <span>
      Revision {data.revision}, applied <Ago at={data.updatedAt} /> by <Text>{data.updatedBy}</Text>
    </span>
  );
  const actions = data && (
    <>
      <Segments label="View" value={view} onChange={setView} options={VIEWS} />
      {removable && (
        <ConfirmRemoval verb="Remove" noun="policy" change={remove} onConfirm={() => remove.mutateAsync({ id })}>
          Its rules stop applying at once. Its versions are kept, and <code>interlock policy rollback</code> brings it
          back.
        </ConfirmRemoval>
      )}
    </>
  );
  return (
    <Page title={data?.name ?? id} lead={lead} back={BACK} actions={actions}>
      <Loaded query={query}>
        {(policy) => (
          <>
            <div hidden={view !== "text"}>
              <Workbench key={id} saved={policy} />
            </div>
            {view === "versions" && <Versions key={policy.revision} current={policy} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Workbench({ saved }: { saved: Policy | undefined }): ReactNode {
  const navigate = useNavigate();
  const editable = useMay()(applyPolicy);
  const original = saved?.text ?? STARTER;
  const [draft, setDraft] = useState<{ text: string; from: number | undefined }>();
  const text = draft?.text ?? original;
  const edit = (edited: string): void =>
    // The editor's lines end in LF, whatever the file's did.
    setDraft(
      edited === original.replace(/\r\n?/g, "\n") ? undefined : { text: edited, from: draft?.from ?? saved?.revision },
    );

  const checked = useSettled(text, 400);
  const check = useRead(checkPolicy, { text: checked }, { keep: true });
  const current = checked === text && !check.isPlaceholderData;
  const error = current ? check.error : null;
  const sound = current ? check.data : undefined;
  const ready = sound !== undefined && (draft !== undefined || saved === undefined);
  const apply = useChange(applyPolicy, ({ id, revision }) => {
    toast(`Revision ${revision} is in force.`);
    setDraft(undefined);
    if (id !== saved?.id) void navigate(policyPath(id), { state: SAVED });
  });

  const namesake = useRead(getPolicy, sound && sound.id !== saved?.id ? { id: sound.id } : undefined);
  const cautions = [...(check.data?.warnings ?? [])];
  if (saved !== undefined && draft !== undefined && draft.from !== saved.revision) {
    cautions.unshift(`Revision ${saved.revision} was applied while you were editing. Applying yours replaces it.`);
  }
  if (sound !== undefined && sound.id !== saved?.id) {
    if (namesake.data !== undefined) cautions.unshift(`This replaces the policy ${sound.id}, which is in force.`);
    if (saved !== undefined) cautions.unshift(`The id has changed, so ${saved.id} stays in force beside this one.`);
  }
  const warnings = cautions.map((caution) => (
    <Notice key={caution} tone="amber">
      <Text>{caution}</Text>
    </Notice>
  ));

  return (
    <div className="workbench">
      <Editor
        label="Policy"
        language="yaml"
        value={text}
        onChange={editable ? edit : undefined}
        problems={problemsOf(error)}
      />
      <div className="card">
        <div className="card-body">
          <h2 className="unseen">Before applying</h2>
          <Section title="Check">
            <Problems error={error} />
            {error === null && <Notice tone={sound ? "green" : "grey"}>{sound ? "No mistakes." : "Checking…"}</Notice>}
            {warnings}
          </Section>
          <Replay
            draft={ready ? { policy: text } : undefined}
            waiting="An edit is tried on past decisions here, before you apply it."
          />
          {editable && (
            <div className="cluster">
              {ready ? (
                <Confirm
                  button="Apply"
                  className="primary"
                  title="Put this policy in force?"
                  verb="Apply policy"
                  change={apply}
                  onConfirm={() => apply.mutateAsync({ text })}
                >
                  <Code>{sound.id}</Code> applies from the next action on. <Text>{cautions.join(" ")}</Text>
                </Confirm>
              ) : (
                <button className="primary" disabled>
                  Apply
                </button>
              )}
              {draft && <button onClick={() => setDraft(undefined)}>Discard edits</button>}
            </div>
          )}
        </div>
      </div>
      {draft && <LeaveGuard />}
    </div>
  );
}

function LeaveGuard(): ReactNode {
  const blocker = useBlocker(({ nextLocation }) => nextLocation.state !== SAVED);
  useEffect(() => {
    const ask = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", ask);
    return () => removeEventListener("beforeunload", ask);
  }, []);
  if (blocker.state !== "blocked") return null;
  return (
    <Dialog kind="prompt" title="Leave without applying?" onClose={blocker.reset}>
      <p className="dialog-body">Your edits to this policy will be lost.</p>
      <div className="dialog-foot">
        <button onClick={blocker.reset} data-first>
          Keep editing
        </button>
        <button className="destroy" onClick={blocker.proceed}>
          Leave
        </button>
      </div>
    </Dialog>
  );
}
