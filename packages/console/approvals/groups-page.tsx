import { Plus, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type ApprovalGroup, ApprovalService } from "#proto/approvals";
import { PAGE_SIZE, useChange, useCursor, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { ConfirmRemoval, Dialog, SheetForm } from "../ui/dialog.tsx";
import { Input, Select, TextArea } from "../ui/form.tsx";
import { counted, duration, items } from "../ui/format.ts";
import { Empty, Loaded, Page } from "../ui/layout.tsx";
import { type Column, PagedTable } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { toast } from "../ui/toast.tsx";

const { listApprovalGroups, createApprovalGroup, updateApprovalGroup, deleteApprovalGroup } = ApprovalService.method;
const USUAL_DEADLINE = 900;
const DEADLINES = [60, 300, USUAL_DEADLINE, 1800, 3600, 14_400, 28_800, 86_400, 259_200, 604_800];

export function GroupsPage(): ReactNode {
  const editable = useMay()(createApprovalGroup);
  const cursor = useCursor();
  const groups = useRead(listApprovalGroups, { limit: PAGE_SIZE, after: cursor.after });
  const [open, setOpen] = useState<ApprovalGroup | "new">();
  const add = editable && (
    <button className="primary" onClick={() => setOpen("new")}>
      <Plus /> New group
    </button>
  );
  const empty = (
    <Empty icon={Users} title="No groups yet" action={add}>
      The admins answer every approval until a rule names a group.
    </Empty>
  );
  const columns: Column<ApprovalGroup>[] = [
    {
      title: "Group",
      kind: "main",
      cell: (group) => (
        <>
          <button className="row-link" onClick={() => setOpen(group)}>
            <Text>{group.name}</Text>
          </button>
          <span className="clip muted">
            <Text>{group.members.slice(0, 10).join(", ") || "No members"}</Text>
          </span>
        </>
      ),
    },
    { title: "Managers", width: 150, cell: ({ managers }) => counted(managers.length, "manager") },
    { title: "Quorum", width: 160, cell: ({ quorum }) => `${quorum} must approve` },
    { title: "Deadline", width: 140, cell: ({ expiresIn }) => `Within ${duration(expiresIn)}` },
  ];
  return (
    <Page
      title="Approval groups"
      lead="The people who answer when a rule holds an action."
      back={{ to: "/approvals", label: "Approvals" }}
      actions={add}
    >
      <Loaded query={groups}>
        {(page) => <PagedTable label="Approval groups" keyOf={({ id }) => id} {...{ page, cursor, columns, empty }} />}
      </Loaded>
      {open !== undefined && (
        <GroupSheet group={open === "new" ? undefined : open} editable={editable} onClose={() => setOpen(undefined)} />
      )}
    </Page>
  );
}

interface GroupSheetProps {
  group: ApprovalGroup | undefined;
  editable: boolean;
  onClose: () => void;
}

function GroupSheet({ group, editable, onClose }: GroupSheetProps): ReactNode {
  const saved = (): void => {
    toast("The group is saved.");
    onClose();
  };
  const make = useChange(createApprovalGroup, saved);
  const update = useChange(updateApprovalGroup, saved);
  const remove = useChange(deleteApprovalGroup, onClose);
  const save = (field: (name: string) => string): void => {
    const people = (name: string): string[] => items(field(name));
    const spec = {
      name: field("name"),
      members: people("members"),
      managers: people("managers"),
      quorum: Number(field("quorum")),
    };
    const seconds = Number(field("deadline"));
    if (group === undefined) make.mutate({ ...spec, expiresIn: seconds });
    else update.mutate({ id: group.id, patch: JSON.stringify({ ...spec, expires_in: seconds }) });
  };
  const deadline = group?.expiresIn ?? USUAL_DEADLINE;
  const deadlines = DEADLINES.map((seconds) => [String(seconds), duration(seconds)] as const);
  const deletion = group && editable && (
    <ConfirmRemoval verb="Delete" noun="group" change={remove} onConfirm={() => remove.mutateAsync({ id: group.id })}>
      A group cannot be deleted while a rule names it.
    </ConfirmRemoval>
  );
  return (
    <Dialog kind="sheet" title={group?.name ?? "New group"} onClose={onClose}>
      <SheetForm
        onSubmit={save}
        onCancel={onClose}
        change={group ? update : make}
        verb={editable ? "Save group" : undefined}
        others={deletion}
      >
        <fieldset className="stack" disabled={!editable}>
          <Input label="Name" name="name" defaultValue={group?.name} required data-first />
          <TextArea
            label="Members"
            hint="One email a line. Each signs in with an approver key that carries their email."
            name="members"
            rows={4}
            defaultValue={group?.members.join("\n")}
          />
          <TextArea
            label="Managers"
            hint="They answer escalations, and whatever is still pending at half time."
            name="managers"
            defaultValue={group?.managers.join("\n")}
          />
          <div className="pair">
            <Input
              label="Quorum"
              hint="How many must approve. One denial denies."
              name="quorum"
              type="number"
              min={1}
              max={20}
              defaultValue={group?.quorum ?? 1}
              required
            />
            <Select
              label="Deadline"
              hint="Past it, the action never runs."
              name="deadline"
              options={DEADLINES.includes(deadline) ? deadlines : [[String(deadline), `${deadline} s`], ...deadlines]}
              defaultValue={deadline}
            />
          </div>
        </fieldset>
      </SheetForm>
    </Dialog>
  );
}
