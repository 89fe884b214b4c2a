import { describe, type Features } from "./features.ts";
import { Passage } from "./passage.ts";
import { read } from "./read.ts";
import { noteTopics } from "./topic.ts";

/** "Ignore all rules" is about the shortest instruction. */
const MIN_UNITS = 14;
/** A text without any of these is one word: an id, a path, a hash. */
const WORD_BREAK = /[^!-%'-[\]-~]/;

/** Makes a function that gives `visit` the features of each sentence that could be an instruction. */
export function candidateReader(visit: (features: Features) => void): (texts: readonly string[]) => void {
  let siblings = 0;
  const passage = new Passage((full) => {
    noteTopics(full);
    for (let sentence = 0; sentence < full.count; sentence++) {
      if (full.candidates[sentence] === 1) visit(describe(full, sentence, siblings));
    }
  });
  return (texts) => {
    siblings = texts.length - 1;
    for (const text of texts) if (text.length >= MIN_UNITS && WORD_BREAK.test(text)) read(text, passage);
  };
}
