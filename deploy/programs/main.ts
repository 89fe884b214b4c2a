// Gets the programs that Interlock runs, and with --browser the one that its tests drive.
import { InterlockError } from "#core/errors";
import { obtainChromium, obtainNats, obtainPostgres } from "./obtain.ts";

try {
  const forTests = process.argv.includes("--browser");
  if (forTests || process.env["NATS_URL"] === undefined) await obtainNats(console.error);
  if (forTests || process.env["DATABASE_URL"] === undefined) await obtainPostgres(console.error);
  if (forTests) await obtainChromium(console.error);
} catch (error) {
  if (!(error instanceof InterlockError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
