import { runService } from "#runtime/service";
import { startRegistry } from "./service.ts";

await runService("registry", startRegistry);
