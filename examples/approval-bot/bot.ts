// Approves small refunds of low-risk agents in one member's name, and leaves everything else to people.
import { type Approval, connect, InterlockError, type JsonObject } from "interlock/sdk";

const {
  INTERLOCK_NATS_URL: nats,
  INTERLOCK_ORG: org = "default",
  INTERLOCK_KEY: key,
  APPROVER: approver,
} = process.env;
if (!nats || !key || !approver) {
  console.error("Set INTERLOCK_NATS_URL, INTERLOCK_KEY (a bot's key) and APPROVER (the member that it answers for).");
  process.exit(2);
}

const LIMIT = 1000;

function isSmallRefund({ tool, params, risk }: Approval): boolean {
  const amount = (params as JsonObject | undefined)?.["amount"];
  return (
    tool?.name === "payments.refund" && risk === "low" && typeof amount === "number" && amount > 0 && amount <= LIMIT
  );
}

const interlock = await connect({ nats, org, key });
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void interlock.close());

// First those that were pending while the bot was away, then each new one.
for await (const approval of interlock.pendingApprovals()) {
  const { id } = approval;
  if (!isSmallRefund(approval)) {
    console.log(`${id}: left to people`);
    continue;
  }
  try {
    const comment = `A refund of at most ${LIMIT}`;
    const { state } = await interlock.api.answerApproval({ id, answer: "approve", approver, comment });
    console.log(`${id}: ${state}`);
  } catch (error) {
    // Usually `conflict`: someone else was quicker, or this member has already answered.
    if (!(error instanceof InterlockError)) throw error;
    console.log(`${id}: not answered (${error.message})`);
  }
}
