import { runService } from "#runtime/service";
import { startGateway } from "./service.ts";

await runService("gateway", startGateway);
