import { InterlockError } from "#core/errors";

/** An environment variable that the service cannot run without. */
export function requiredSetting(name: string): string {
  const value = process.env[name];
  if (!value) throw new InterlockError("invalid", `the environment variable ${name} is not set`);
  return value;
}
