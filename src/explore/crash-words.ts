/** How a page says that the app has broken, as opposed to refusing what was asked of it. */
export const CRASH =
  /something went wrong(?!\?)|unexpected (?:application )?error|internal server error|application error|\b(?:Type|Reference|Syntax|Range)Error\b|cannot read propert|is not (?:a function|defined|valid JSON)|(?:failed|unable) to (?:load|fetch|save)|could(?: not|n.t) (?:load|be loaded|save)|an error (?:has )?occurred|^error\b.*\b(?:database|sql\w*|internal|timed? ?out|unavailable)\b/i
