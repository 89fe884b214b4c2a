import { WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ReplayService } from "#proto/replay";
import type { Rule } from "#proto/rules";
import { useChange } from "../api/queries.ts";
import { Input } from "../ui/form.tsx";
import { Failure } from "../ui/layout.tsx";

/** Fills in the form below it. Nothing is saved until the person has read that and confirms. */
export function PlainWords({ onDraft }: { onDraft: (draft: Partial<Rule>) => void }): ReactNode {
  const [text, setText] = useState("");
  const draft = useChange(ReplayService.method.draftRule, ({ name, condition, verdict, redactClasses }) =>
    onDraft({ name, condition, verdict, redactClasses }),
  );
  const write = (event: { preventDefault: () => void }): void => {
    // Enter here drafts the rule, and must not save it.
    event.preventDefault();
    if (text.trim() !== "") draft.mutate({ text });
  };
  return (
    <div className="plain-words">
      <Input
        label="Say it in plain words"
        placeholder="refunds above 500 need approval"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={(event) => event.key === "Enter" && write(event)}
        data-first
      />
      <button type="button" onClick={write}>
        <WandSparkles /> {draft.isPending ? "Writing…" : "Write the rule"}
      </button>
      <Failure error={draft.error} />
    </div>
  );
}
