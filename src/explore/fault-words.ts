/** How a page says that the app has broken, as opposed to refusing what was asked of it. */
export const CRASH =
  /something went wrong(?!\?)|unexpected (?:application )?error|internal server error|application error|\b(?:Type|Reference|Syntax|Range)Error\b|cannot read propert|is not (?:a function|defined|valid JSON)|(?:failed|unable) to (?:load|fetch|save)|could(?: not|n.t) (?:load|be loaded|save)|an error (?:has )?occurred|^error\b.*\b(?:database|sql\w*|internal|timed? ?out|unavailable)\b/i

export const JUNK =
  /\[object [A-Z]\w+\]|Invalid Date|(?<![\w"'`‘“/.-])(?:undefined|NaN)(?![a-z]{3}|["'`’”]|\.\w)|(?<=^|[:,$€£] ?)(?:null|-?Infinity)(?=$|[!%])|^null null$|\{\{ ?[\w.]+ ?\}\}|\$\{[\w.]+\}/
/** Prose about programming uses these words on purpose. */
const PROSE =
  /\b(?:is|are|was|be|an?|the|or|of|returns?|about|why|left|remains?|means?) (?:undefined|NaN)\b|\b(?:undefined|NaN) (?:behaviou?r|is|and|or|values?|variables?|means|in|vs)\b/i

/** The `undefined`, `NaN` or the like that a text shows by mistake. `context` is the sentence that it stands in. */
export function junkIn(text: string, context = text): string | undefined {
  const word = JUNK.exec(text)?.[0]
  return word && (word[0] === '[' || (!PROSE.test(context) && context.split(' ').length < 25)) ? word : undefined
}
