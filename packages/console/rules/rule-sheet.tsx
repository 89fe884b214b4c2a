import { create } from "@bufbuild/protobuf";
import { type ReactNode, useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { ACTION_TYPES, holds, type Verdict, VERDICTS } from "#core/vocabulary";
import { ApprovalService } from "#proto/approvals";
import { ReplayService } from "#proto/replay";
import { type Rule, RuleSchema, RuleService } from "#proto/rules";
import { useChange, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Editor, Problems, problemsOf } from "../editor/editor.tsx";
import { VERDICT_LOOKS } from "../ui/badges.tsx";
import { ConfirmRemoval, Dialog, SheetForm } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/form.tsx";
import { items, number, words } from "../ui/format.ts";
import { Facts, Loaded, Notice, Section } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import { Ago, useSettled } from "../ui/time.tsx";
import { toast } from "../ui/toast.tsx";
import { COUNTED_DAYS, Effect, useRuleCounts } from "./counts.tsx";
import { PlainWords } from "./plain-words.tsx";
import { Replay } from "./replay.tsx";

const { getRule, checkRule, createRule, updateRule, deleteRule } = RuleService.method;
const BLANK = create(RuleSchema, { verdict: "require_approval", mode: "active" });
const VERDICT_OPTIONS = VERDICTS.map((verdict) => [verdict, words(verdict)] as const);
const MODE_OPTIONS = [
  ["active", "Active"],
  ["observe", "Observe"],
] as const;

export function RuleSheet(): ReactNode {
  const { id } = useParams();
  const navigate = useNavigate();
  const isNew = id === "new";
  // Read once and afresh: the form must start from the rule as it stands, and then be left alone.
  const saved = useRead(getRule, isNew ? undefined : { id }, { once: true });
  const close = (): void => void navigate("/rules");
  return (
    <Dialog kind="sheet" title={isNew ? "New rule" : (saved.data?.name ?? "Rule")} onClose={close}>
      {isNew || saved.data ? (
        <RuleForm key={id} saved={saved.data} onClose={close} />
      ) : (
        <div className="dialog-body">
          <Loaded query={saved}>{() => null}</Loaded>
        </div>
      )}
    </Dialog>
  );
}

function RuleForm({ saved, onClose }: { saved: Rule | undefined; onClose: () => void }): ReactNode {
  const editable = useMay()(createRule);
  const [rule, setRule] = useState(saved ?? BLANK);
  const edit = (changes: Partial<Rule>): void => setRule((before) => ({ ...before, ...changes }));
  const { condition, verdict, mode, actionTypes } = rule;
  const approvalGroupId = holds(verdict) ? rule.approvalGroupId : undefined;
  const spec = { condition, verdict, approvalGroupId, actionTypes, redactClasses: items(rule.redactClasses.join()) };

  const checked = useSettled(condition);
  const check = useRead(checkRule, checked.trim() === "" ? undefined : { ...spec, condition: checked }, { keep: true });
  const error = checked === condition ? check.error : null;
  const sound = condition.trim() === "" ? undefined : check.data;
  const groups = useRead(ApprovalService.method.listApprovalGroups, { limit: 1000 }).data?.data ?? [];
  const vocabulary = useRead(ReplayService.method.getVocabulary, {}).data;

  const done = (message: string) => (): void => {
    toast(message);
    onClose();
  };
  const make = useChange(createRule, done(mode === "active" ? "The rule is in force." : "The rule is observing."));
  const update = useChange(updateRule, done("The rule is saved."));
  const remove = useChange(deleteRule, done("The rule is deleted."));
  const save = (): void => {
    const whole = {
      ...spec,
      mode,
      name: rule.name?.trim() || undefined,
      reason: rule.reason?.trim() || undefined,
      owasp: items(rule.owasp.join()),
    };
    if (saved === undefined) make.mutate(whole);
    else update.mutate({ id: saved.id, patch: patchOf(saved, whole) });
  };

  const deletion = saved && editable && (
    <ConfirmRemoval verb="Delete" noun="rule" change={remove} onConfirm={() => remove.mutateAsync({ id: saved.id })}>
      It stops applying at once. Its versions and its decisions stay in the journal.
    </ConfirmRemoval>
  );
  return (
    <SheetForm
      onSubmit={save}
      onCancel={onClose}
      change={saved ? update : make}
      verb={editable ? "Save rule" : undefined}
      others={deletion}
    >
      {saved ? <Record rule={saved} /> : <PlainWords onDraft={edit} />}
      <div className="field">
        <span className="label">Condition</span>
        <Editor
          label="Condition"
          language="cel"
          value={condition}
          onChange={editable ? (text) => edit({ condition: text }) : undefined}
          problems={problemsOf(error)}
          example='For example: tool.name == "payments.refund" && params.amount > 500'
          tools={vocabulary?.tools}
        />
        <Problems error={error} />
        <div aria-live="polite">
          {sound && (
            <p className="readback">
              <small>In words</small> <Text>{sound.readback}</Text>
            </p>
          )}
        </div>
        {sound?.warnings.map((warning) => (
          <Notice key={warning} tone="amber">
            <Text>{warning}</Text>
          </Notice>
        ))}
      </div>
      <fieldset className="pair" disabled={!editable}>
        <Select
          label="Verdict"
          hint={VERDICT_LOOKS[verdict as Verdict].meaning}
          options={VERDICT_OPTIONS}
          value={verdict}
          onChange={({ target }) => edit({ verdict: target.value })}
        />
        <Select
          label="Mode"
          hint={mode === "active" ? "Its verdict applies." : "It only records what it would have done."}
          options={MODE_OPTIONS}
          value={mode}
          onChange={({ target }) => edit({ mode: target.value })}
        />
        <Input
          label="Name"
          maxLength={256}
          value={rule.name ?? ""}
          onChange={({ target }) => edit({ name: target.value })}
        />
        {holds(verdict) && (
          <Select
            label="Who answers"
            options={[["", "The admins"], ...groups.map(({ id, name }) => [id, name] as const)]}
            value={approvalGroupId ?? ""}
            onChange={({ target }) => edit({ approvalGroupId: target.value || undefined })}
          />
        )}
      </fieldset>
      <Replay
        draft={
          sound && !check.isPlaceholderData
            ? { rule: { ...spec, mode, condition: checked }, ruleId: saved?.id }
            : undefined
        }
        waiting="Once the condition is sound, it is tried on past decisions here."
      />
      <MoreSettings rule={rule} edit={edit} editable={editable} />
    </SheetForm>
  );
}

/** Only what was edited, so that a colleague's change to another field stays. */
function patchOf(saved: Rule, edited: Partial<Rule>): string {
  const changed = RuleSchema.fields.flatMap(({ name, localName }) => {
    const key = localName as keyof Rule;
    return key in edited && JSON.stringify(edited[key]) !== JSON.stringify(saved[key])
      ? [[name, edited[key] ?? null]]
      : [];
  });
  return JSON.stringify(Object.fromEntries(changed));
}

function MoreSettings({
  rule,
  edit,
  editable,
}: {
  rule: Rule;
  edit: (changes: Partial<Rule>) => void;
  editable: boolean;
}): ReactNode {
  const { actionTypes } = rule;
  const toggle = (type: string): void =>
    edit({ actionTypes: ACTION_TYPES.filter((each) => (each === type) !== actionTypes.includes(each)) });
  return (
    <details>
      <summary>More settings</summary>
      <fieldset className="stack" disabled={!editable}>
        <Input
          label="Reason"
          hint="What the agent and the approver read. Left empty, the rule’s name."
          value={rule.reason ?? ""}
          onChange={({ target }) => edit({ reason: target.value })}
        />
        <div className="pair">
          <Input
            label="Data to mask"
            hint="Left empty, Redact masks all that is found."
            placeholder="pii.email, secret.*"
            value={rule.redactClasses.join()}
            onChange={({ target }) => edit({ redactClasses: target.value.split(",") })}
          />
          <Input
            label="OWASP tags"
            hint="For the audit report."
            placeholder="ASI02"
            value={rule.owasp.join()}
            onChange={({ target }) => edit({ owasp: target.value.split(",") })}
          />
        </div>
        <fieldset>
          <legend>Types of action</legend>
          {ACTION_TYPES.map((type) => (
            <label key={type} className="check">
              <input type="checkbox" checked={actionTypes.includes(type)} onChange={() => toggle(type)} />{" "}
              <code>{type}</code>
            </label>
          ))}
          <p>
            <small>With none ticked, every type but results.</small>
          </p>
        </fieldset>
      </fieldset>
    </details>
  );
}

function Record({ rule }: { rule: Rule }): ReactNode {
  const counts = useRuleCounts();
  const absent = counts?.get(rule.id)?.absent;
  return (
    <Section
      title={`Last ${COUNTED_DAYS} days`}
      aside={<Link to={`/decisions?rule=${encodeURIComponent(rule.id)}`}>See its decisions</Link>}
    >
      <Facts
        of={{
          Effect: <Effect rule={rule} counts={counts} />,
          "Field absent": absent ? `${number(absent)} times, so it did not apply` : undefined,
          [`Revision ${rule.revision}`]: (
            <>
              <Ago at={rule.updatedAt} /> by <Text>{rule.updatedBy}</Text>
            </>
          ),
        }}
      />
    </Section>
  );
}
