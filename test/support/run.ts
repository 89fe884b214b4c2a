import type { Connection } from "#deploy/local/launch";

export const RUN_URL = "TEST_RUN_URL";

/** What the files of one test run share. global-setup.ts makes each the first time that a file asks for it. */
export interface Shared {
  /** dist/ is current. */
  build: true;
  /** A data folder with a database cluster in it, to be copied. */
  template: string;
  /** The URL of a PostgreSQL in which to create databases. */
  postgres: string;
  interlock: Connection;
}

/** Undefined outside a test run, as in a benchmark. */
export async function askRun<Name extends keyof Shared>(name: Name): Promise<Shared[Name] | undefined> {
  const url = process.env[RUN_URL];
  if (url === undefined) return undefined;
  const response = await fetch(`${url}/${name}`);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Shared[Name];
}

export async function needRun<Name extends keyof Shared>(name: Name): Promise<Shared[Name]> {
  const shared = await askRun(name);
  if (shared === undefined) throw new Error(`the shared ${name} exists only under vitest`);
  return shared;
}
