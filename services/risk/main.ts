import { runService } from "#runtime/service";
import { startRisk } from "./service.ts";

await runService("risk", startRisk);
