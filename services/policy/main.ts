import { SnapshotService } from "#proto/snapshot";
import { openDatabase } from "#runtime/database";
import { runService } from "#runtime/service";
import { changesSince } from "./changes.ts";
import { Editor } from "./editor.ts";
import { servePolicies } from "./policies.ts";
import { serveReplays } from "./replays.ts";
import { serveRules } from "./rules.ts";

await runService("policy", async (service) => {
  const database = await openDatabase(service);
  // Decisions wait on snapshots, so those never queue behind saves for a connection.
  const snapshots = await openDatabase(service, 2);
  const editor = new Editor(service, database);
  service.serve.internal(SnapshotService.method.getChanges, (request) => changesSince(snapshots, request));
  serveRules(service.serve, database, editor);
  servePolicies(service.serve, database, editor);
  serveReplays(service, database);
});
