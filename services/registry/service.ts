import { openDatabase } from "#runtime/database";
import type { Service } from "#runtime/service";
import { startAccess } from "./access.ts";

export async function startRegistry(service: Service): Promise<void> {
  const database = await openDatabase(service);
  await startAccess(service, database);
}
