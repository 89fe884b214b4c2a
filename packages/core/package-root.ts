import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

/** The folder of package.json, whether this code runs from source or from dist/. */
export const PACKAGE_ROOT: string = dirname(require.resolve("interlock/package.json"));

export const VERSION: string = (require("interlock/package.json") as { version: string }).version;
