import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { RISK_LEVELS } from "#core/vocabulary";
import { type Agent, AgentService } from "#proto/agent";
import { useChange } from "../api/queries.ts";
import { Dialog, SheetForm } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/form.tsx";
import { words } from "../ui/format.ts";
import { Section } from "../ui/layout.tsx";
import { toast } from "../ui/toast.tsx";

const EFFECTS = ["deny", "allow"] as const;
const LEVELS = [["", "Not declared"] as const, ...RISK_LEVELS.map((level) => [level, words(level)] as const)];

interface Entry {
  effect: string;
  tool?: string | undefined;
  server?: string | undefined;
}

export function AgentSheet({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const [before] = useState((): Entry[] =>
    EFFECTS.flatMap((effect) =>
      (agent.permissions?.[effect] ?? []).map(({ tool, server }) => ({ effect, tool, server })),
    ),
  );
  const [entries, setEntries] = useState(before);
  const update = useChange(AgentService.method.updateAgent, () => {
    toast("The agent is saved.");
    onClose();
  });
  const save = (field: (name: string) => string): void => {
    const text = (name: string): string | null => field(name) || null;
    const [daily, monthly] = ["daily", "monthly"].map((name) => (field(name) === "" ? null : Number(field(name))));
    const listed = (effect: string): object[] =>
      entries
        .filter((entry) => entry.effect === effect)
        .map(({ tool, server }) => ({ tool: tool?.trim() || undefined, server: server?.trim() || undefined }));
    const budgetStays = daily === (agent.budget?.dailyUsd ?? null) && monthly === (agent.budget?.monthlyUsd ?? null);
    // An empty budget or list that was set on purpose overrides the default, so what was not touched is not sent.
    const patch = {
      ...Object.fromEntries(["team", "owner", "environment", "risk_level"].map((name) => [name, text(name)])),
      ...(!budgetStays && { budget: (daily ?? monthly) === null ? null : { daily_usd: daily, monthly_usd: monthly } }),
      ...(entries !== before && {
        permissions: entries.length === 0 ? null : { allow: listed("allow"), deny: listed("deny") },
      }),
    };
    update.mutate({ name: agent.name, patch: JSON.stringify(patch) });
  };
  const money = { type: "number", min: 0, step: "any", inputMode: "decimal" } as const;
  return (
    <Dialog kind="sheet" title={agent.name} onClose={onClose}>
      <SheetForm onSubmit={save} onCancel={onClose} change={update} verb="Save agent">
        <div className="pair">
          <Input
            label="Team"
            hint="A handle, such as customer-support."
            name="team"
            defaultValue={agent.team}
            data-first
          />
          <Input
            label="Owner"
            hint="The email of whoever answers for it."
            name="owner"
            type="email"
            defaultValue={agent.owner}
          />
          <Input label="Environment" name="environment" defaultValue={agent.environment} />
          <Select label="Declared risk" name="risk_level" options={LEVELS} defaultValue={agent.riskLevel} />
          <Input
            label="Daily budget in dollars"
            hint="With both empty, the default applies."
            name="daily"
            defaultValue={agent.budget?.dailyUsd}
            {...money}
          />
          <Input label="Monthly budget in dollars" name="monthly" defaultValue={agent.budget?.monthlyUsd} {...money} />
        </div>
        <Permissions entries={entries} onChange={setEntries} />
      </SheetForm>
    </Dialog>
  );
}

function Permissions({ entries, onChange }: { entries: Entry[]; onChange: (entries: Entry[]) => void }): ReactNode {
  const add = (
    <button type="button" className="small" onClick={() => onChange([...entries, { effect: "deny" }])}>
      <Plus /> Add a permission
    </button>
  );
  return (
    <Section title="Permissions" aside={add}>
      <small>
        A deny entry blocks. Once there is an allow entry, every tool that none matches is blocked. * stands for any
        text.
      </small>
      {entries.map((entry, index) => {
        const bound = (
          name: keyof Entry,
        ): { value: string; onChange: (event: { target: { value: string } }) => void } => ({
          value: entry[name] ?? "",
          onChange: ({ target }) => onChange(entries.with(index, { ...entry, [name]: target.value })),
        });
        return (
          <div key={index} className="permission">
            <select aria-label="Effect" {...bound("effect")}>
              {EFFECTS.map((effect) => (
                <option key={effect} value={effect}>
                  {words(effect)}
                </option>
              ))}
            </select>
            <input
              aria-label="Tool"
              placeholder="Tool, such as payments.*"
              required={!entry.server}
              {...bound("tool")}
            />
            <input aria-label="Server" placeholder="Any server" {...bound("server")} />
            <button
              type="button"
              className="icon"
              aria-label="Remove this permission"
              onClick={() => onChange(entries.toSpliced(index, 1))}
            >
              <X />
            </button>
          </div>
        );
      })}
    </Section>
  );
}
