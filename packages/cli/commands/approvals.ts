import { Argument, type Command, Option } from "commander";
import { type ApprovalGroup, ApprovalService } from "#proto/approvals";
import { describeApproval, tally } from "../approval-text.ts";
import { watch } from "../approval-watch.ts";
import { repeated, wholeNumber } from "../input.ts";
import { dataCommand, type JsonOption } from "../output.ts";
import { listCommand, type ListOptions, show, showList } from "../remote.ts";
import { details } from "../table.ts";

const { method } = ApprovalService;
const STATES = ["pending", "approved", "denied", "expired", "withdrawn", "used", "all"];
const APPROVER = ["--approver <email>", "with a bot's key, the member who answers"] as const;

interface FilterOptions extends ListOptions {
  state: string;
  group?: string;
  newest?: boolean;
}

interface AnswerOptions extends JsonOption {
  comment?: string;
  approver?: string;
}

interface GroupOptions extends JsonOption {
  name?: string;
  member?: string[];
  manager?: string[] | false;
  quorum?: number;
  expiresIn?: number;
}

export function define(approvals: Command): void {
  listCommand(approvals, "list", "list approvals")
    .addOption(new Option("--state <state>", "only those in this state").choices(STATES).default("pending"))
    .option("--group <id>", "only those that ask this group, or `admins`")
    .option("--newest", "newest first")
    .action((options: FilterOptions) => {
      const state = options.state === "all" ? undefined : options.state;
      const request = { state, group: options.group, order: options.newest ? "newest" : undefined };
      return showList(options, method.listApprovals, request, ({ id }) => id, {
        id: ({ id }) => id,
        state: (approval) => approval.state,
        agent: ({ agent }) => agent?.name,
        tool: ({ tool }) => tool?.name,
        risk: ({ risk }) => risk,
        groups: ({ groups }) => groups.map(tally),
        deadline: ({ expiresAt }) => expiresAt,
      });
    });

  dataCommand(approvals, "show <id>", "show an approval, with its parameters and answers")
    .option("--wait <seconds>", "wait up to this long, 60 at most, while it is pending", wholeNumber)
    .action(async (id: string, options: JsonOption & { wait?: number }) => {
      await show(options, method.getApproval, { id, wait: options.wait }, describeApproval);
    });

  dataCommand(approvals, "answer <id>", "approve or deny")
    .addArgument(new Argument("<answer>").choices(["approve", "deny"]))
    .option("--comment <text>", "recorded with the answer, and shown to the caller on a denial")
    .option(...APPROVER)
    .action(async (id: string, answer: string, options: AnswerOptions) => {
      const { comment, approver } = options;
      await show(options, method.answerApproval, { id, answer, comment, approver }, describeApproval);
    });

  dataCommand(approvals, "withdraw <id>", "give up an approval that is pending or unused")
    .option("--reason <text>", "recorded with the withdrawal")
    .action(async (id: string, options: JsonOption & { reason?: string }) => {
      await show(options, method.withdrawApproval, { id, reason: options.reason }, describeApproval);
    });

  dataCommand(approvals, "watch", "answer approvals here as they come; with --json, only print them")
    .option(...APPROVER)
    .action(watch);

  defineGroups(approvals.command("groups").description("make, list and change the groups who answer"));
}

function defineGroups(groups: Command): void {
  withTerms(dataCommand(groups, "create <name>", "make a group")).action(
    async (name: string, options: GroupOptions) => {
      const { member: members, manager, quorum, expiresIn } = options;
      const spec = { name, members, managers: manager || [], quorum, expiresIn };
      await show(options, method.createApprovalGroup, spec, describeGroup);
    },
  );

  listCommand(groups, "list", "list the groups").action((options: ListOptions) =>
    showList(options, method.listApprovalGroups, {}, ({ id }) => id, {
      id: ({ id }) => id,
      name: ({ name }) => name,
      quorum: ({ quorum }) => quorum,
      members: ({ members }) => members,
      managers: ({ managers }) => managers,
    }),
  );

  dataCommand(groups, "show <id>", "show a group").action(async (id: string, options: JsonOption) => {
    await show(options, method.getApprovalGroup, { id }, describeGroup);
  });

  withTerms(dataCommand(groups, "update <id>", "change a group; --member and --manager replace their whole list"))
    .option("--no-manager", "leave it with no managers")
    .option("--name <name>", "its new name")
    .action(async (id: string, options: GroupOptions) => {
      const { name, member: members, manager, quorum, expiresIn } = options;
      const patch = { name, members, managers: manager === false ? [] : manager, quorum, expires_in: expiresIn };
      await show(options, method.updateApprovalGroup, { id, patch: JSON.stringify(patch) }, describeGroup);
    });

  dataCommand(groups, "delete <id>", "delete a group that no rule names").action(
    async (id: string, options: JsonOption) => {
      await show(options, method.deleteApprovalGroup, { id }, describeGroup);
    },
  );
}

function withTerms(command: Command): Command {
  return command
    .option("--member <email>", "answers require_approval (repeatable)", repeated)
    .option("--manager <email>", "answers escalate, and at half time (repeatable)", repeated)
    .option("--quorum <count>", "how many must approve (a new group: 1)", wholeNumber)
    .option("--expires-in <seconds>", "the time to answer (a new group: 900)", wholeNumber);
}

function describeGroup({ id, name, members, managers, quorum, expiresIn }: ApprovalGroup): string {
  return details({ id, name, members, managers, quorum, "expires in": `${expiresIn} s` });
}
