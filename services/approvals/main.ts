import { runService } from "#runtime/service";
import { startApprovals } from "./service.ts";

await runService("approvals", startApprovals);
