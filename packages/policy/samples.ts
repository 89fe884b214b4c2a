/** Made-up values that the detectors find. They are put together here so that no test file has to hold one. */
export const SAMPLES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    card: ["4532", "0151", "1283", "0366"].join(" "),
    iban: ["DE89", "3704", "0044", "0532", "0130", "00"].join(""),
    ssn: ["536", "22", "8415"].join("-"),
    phone: ["+44", "20", "7946", "0958"].join(" "),
    secret: ["ghp", "R7kQ2xWm9ZtB4nVc8YhL3dFs6JpA1uEg5NiK"].join("_"),
  }),
);

/** Puts the samples in place of `{{card}}` and the like. Other text in braces stays as it is. */
export function withSamples(text: string): string {
  return text.replace(/\{\{ ?(\w+) ?\}\}/g, (whole, name: string) => SAMPLES.get(name) ?? whole);
}
