import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { startAccess } from "./access.ts";
import { startAgents } from "./agents.ts";

export async function startRegistry(service: Service): Promise<void> {
  const database = await openDatabase(service);
  await startAccess(service, database);
  // Its own connections, so that no list or backlog of incidents can hold up authentication.
  await startAgents(service, await openDatabase(service));
}
