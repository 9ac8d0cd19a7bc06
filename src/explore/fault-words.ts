/** How a page says that the app has broken, as opposed to refusing what was asked of it. */
export const CRASH =
  /something went wrong(?!\?)|unexpected (?:application )?error|internal server error|application error|\b(?:Type|Reference|Syntax|Range)Error\b|cannot read propert|is not (?:a function|defined|valid JSON)|(?:failed|unable) to (?:load|fetch|save)|could(?: not|n.t) (?:load|be loaded|save)|\b(?:warning|notice|fatal error): .+ in \S+\.php on line \d+|an error (?:has )?occurred|^error\b.*\b(?:database|sql\w*|internal|timed? ?out|unavailable)\b/i

/** A value that was missing, or a template that was not filled. */
const UNFILLED =
  /\[object [A-Z]\w+\]|Invalid Date|(?<![\w"'`‘“/.-])(?:undefined|NaN)(?![a-z]{3}|["'`’”]|\.\w)|(?<=^|[:,$€£] ?)(?:null|-?Infinity)(?=$|[!%])|^null null$|\{\{ ?[\w.]+ ?\}\}|\$\{[\w.]+\}/
/** UTF-8 that was read as Latin-1, and an entity that was escaped twice. */
const MISREAD = /(?<=[a-z])Ã[¡-¿]|Ã[¡-¿](?=[a-z])|â€[™œ“”]|(?<=\w ?)&(?:amp|quot|#0?39|#x27);(?= ?\w)/
/** A price with the digits of binary rounding. */
const UNROUNDED = /(?<=[$€£] ?)\d+\.\d{12,}|\d+\.\d{12,}(?= ?[€£])/
/** The date that a missing time turns into. */
const TIME_ZERO =
  /\b(?:1970-01-01|0?1[./]0?1[./]1970|12\/31\/1969|Jan(?:uary)? 0?1,? 1970|0?1 Jan(?:uary)? 1970|Dec(?:ember)? 31,? 1969)/
export const JUNK = new RegExp([UNFILLED, MISREAD, UNROUNDED, TIME_ZERO].map(({ source }) => source).join('|'))
/** The key of a translation, in place of its text. */
export const TEXT_KEY = /^(?:[a-z]\w*\.){2,}(?:title|subtitle|heading|header|label|button|cta|description|placeholder)$/
/** Prose about programming uses these words on purpose. */
const PROSE =
  /\b(?:is|are|was|be|an?|the|or|of|returns?|about|why|left|remains?|means?) (?:undefined|NaN)\b|\b(?:undefined|NaN) (?:behaviou?r|is|and|or|values?|variables?|means|in|vs)\b/i

/** And these tell that an odd date or odd characters are meant. */
const MEANT = /\b(?:epoch|unix|born|birth\w*|entity|escaped?|encod\w+)\b/i

/** The `undefined`, `NaN` or the like that a text shows by mistake. `context` is the sentence that it stands in. */
export function junkIn(text: string, context = text): string | undefined {
  const word = JUNK.exec(text)?.[0]
  if (word && !UNFILLED.test(text) && MEANT.test(context)) return undefined
  return word && (word[0] === '[' || (!PROSE.test(context) && context.split(' ').length < 25)) ? word : undefined
}
