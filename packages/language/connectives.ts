import type { Verdict } from "#core/vocabulary";
import { type Meaning, phrase, type Reader } from "./sentence.ts";

const PERSON = "(?:(?:a |the )?(?:person|human|user|reviewer|approver)|someone|me|us)";
const MANAGER = "(?:(?:an?|the|their|its) )?(?:manager|management|supervisor)s?";
const CONSENT = "(?:approval|review|sign-?off|confirmation|permission)";
const MUST = "(?:must|should|shall|will|ha(?:s|ve) to|needs? to)";
const NEEDS = `(?:(?:${MUST} )?(?:needs?|requires?|gets?|waits? for|asks?(?: for)?))`;
const BE = `(?:${MUST} (?:always )?be|is|are|gets?)`;
const APPROVED = `${BE} (?:approved|reviewed|confirmed|signed off)`;
const BY_MANAGER = `(?:${MANAGER}(?:'s?)? ${CONSENT}|(?:an? |the )?${CONSENT} (?:from|by|of) ${MANAGER})`;
const BY_PERSON = `(?:an? |the )?(?:(?:human|manual|my|person's|human's) )?${CONSENT}(?: (?:from|by|of) ${PERSON})?`;
const NEVER = `(?<!(?:that|which|who) )(?:(?:must|should|shall|may|can|will) (?:not|never)|cannot|(?:can|mustn|shouldn|won)'t|never|^do not|^don't)`;
const THE_AGENT = "(?:(?:the|its|their|that) (?:whole )?agent|it|them)";

const VERDICT_WORDS: readonly (readonly [Verdict, string])[] = [
  ["allow", `allow|permit|${BE} (?:always )?(?:allowed|permitted|fine)`],
  ["redact", `redact|mask|${BE} (?:redacted|masked)`],
  ["require_approval", `${NEEDS} (?:${BY_PERSON}|${PERSON}(?: for ${CONSENT}| to approve)?)|ask(?= before| first)`],
  ["require_approval", `${APPROVED}(?: by ${PERSON})?|hold|pause|${BE} held|check with ${PERSON}`],
  ["escalate", `escalates?|${BE} escalated|${NEEDS} (?:${BY_MANAGER}|${MANAGER}(?: for ${CONSENT}| to approve)?)`],
  ["escalate", `${APPROVED} by ${MANAGER}|(?:(?:${MUST} )?go(?:es)?(?: up)?|${BE} sent) to ${MANAGER}`],
  [
    "escalate",
    `sends? (?:each|every|all(?: of)?(?: its| their)?) actions? to ${MANAGER}|(?<=^|, |then )send(?= .* to ${MANAGER}$)`,
  ],
  ["block", "block|deny|stops?|forbid|prohibit|reject|refuse|prevent|ban|disallow"],
  ["block", `${BE} (?:always )?(?:blocked|denied|stopped|forbidden|prohibited|rejected|refused|banned)`],
  ["block", `(?:(?:is|are) (?:not|never)|isn't|aren't) (?:allowed|permitted)`],
  ["block", `${NEVER}(?: (?:allow|permit|let|runs?|happen|be (?:allowed|permitted|made|used|called|run)))?`],
  [
    "quarantine",
    `quarantines?(?: ${THE_AGENT})?|${BE} quarantined|(?:go(?:es)?|puts? ${THE_AGENT}) (?:in|into) quarantine`,
  ],
];

function word(
  type: Exclude<Meaning["type"], "clause" | "verdict" | "zone">,
  pattern: string,
  rank: number = 2,
): Reader {
  return phrase(pattern, () => ({ type }), rank);
}

const IF = "(?:only )?(?:if|when|whenever|while|where|once|as soon as)";

/** The verdicts, and the words that join clauses. */
export const CONNECTIVES: readonly Reader[] = [
  ...VERDICT_WORDS.map(([verdict, pattern]) => phrase(pattern, () => ({ type: "verdict", verdict }), 2)),
  phrase(
    "^no(?! more| less| fewer| one)|^no(?: one|body) (?:can|may)",
    () => ({ type: "verdict", verdict: "block" }),
    3,
  ),
  phrase(`(?:for|until|pending) ${BY_PERSON}|for ${PERSON}`, () => ({
    type: "verdict",
    verdict: "require_approval",
    tail: "agrees",
  })),
  phrase(`(?:to|for) ${MANAGER}|for ${BY_MANAGER}`, () => ({ type: "verdict", verdict: "escalate", tail: "agrees" })),
  phrase(`without ${BY_PERSON}`, () => ({ type: "verdict", verdict: "require_approval", tail: "overrides" })),
  phrase(`without ${BY_MANAGER}`, () => ({ type: "verdict", verdict: "escalate", tail: "overrides" })),
  word("and", `(?:, )?(?:and(?: also| ${IF})?|but(?! (?:not )?${IF}))|&&`),
  word("or", String.raw`(?:, )?(?:and/or|or(?: ${IF})?|nor)|\|\|`),
  word("comma", ",|:|then"),
  word("not", "not|no|without|outside(?: of)?|(?:isn|aren|doesn|don|hasn)'t|non-"),
  word("if", `(?:but )?${IF}`),
  word("unless", `unless|(?:except|but not) ${IF}`),
  word("except", "except|excluding|other than|apart from|besides|(?<=(?:everything|anything|tools|actions) )but"),
  word(
    "anything",
    "(?:every|any)thing|actions?|(?<!\\bto (?:an? |the |any |all )?)(?:(?:any|every)(?:one|body)|agents?|bots?)",
    1,
  ),
  // These are words in many tools' names too, so a sentence that could mean such a tool must say which.
  word("anything", "(?:tool )?calls?|requests?|tools?|operations?", 0),
  word(
    "filler",
    "an?|the|any|all|every|each|that|which|who|whose|is|are|has|have|having|be|being|does|do|it|its|it's|they|their|there|of|for|from|by|in|on|at|to|with|during|please|^(?:i|we) want|^make sure|always|first(?=$|,| before| if| when| unless)|immediately|either|belong(?:s|ing)? to",
    1,
  ),
  word(
    "filler",
    "before (?:it runs|they run|running)|(?<=(?:ask|approval|confirmation|person|human|me|manager|someone|us|first) )before(?! \\d| noon| midnight)",
    1,
  ),
  word(
    "filler",
    "made|makes?|making|coming|comes?|us(?:es?|ing)|calling|runs?|running|tr(?:y|ies|ying) to|attempts?(?: to)?|issu(?:es?|ing)",
    0,
  ),
];
