import envPaths from "env-paths";

/** Where `up` keeps its data, and where clients look for connection.json. */
export function defaultDataFolder(): string {
  return process.env["INTERLOCK_DATA_DIR"] || envPaths("interlock", { suffix: "" }).data;
}
