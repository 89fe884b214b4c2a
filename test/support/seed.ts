import fc from "fast-check";

/** The seed of every generated test. Set TEST_SEED to explore other inputs. */
export const SEED: number = Number(process.env["TEST_SEED"] ?? 2027);

fc.configureGlobal({ seed: SEED });
