import { expect, test } from "vitest";
import { card } from "#test/support/sensitive";
import { describeError } from "./log.ts";

test("an error is logged without the values that it quotes", () => {
  const causes = [
    new SyntaxError('Unexpected token, "private-text" is not valid JSON'),
    Object.assign(new Error('invalid input syntax: "private-text"'), { code: "22P02", detail: "private-text" }),
  ];
  for (const cause of causes) {
    const logged = JSON.stringify(describeError(new Error(`cannot charge ${card(1)}`, { cause })));
    expect(logged).toMatch(/cannot charge.*log\.test\.ts/);
    expect(logged).not.toMatch(new RegExp(`private-text|${card(1)}`));
  }
});
