const PIECES = /[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\d{1,3}|\n| {2,16}| (?=\d)|[!-/:-@[-`{-~]{1,2}|[^ ]/gu
/** Ids, hashes and base64 cost far more than words of their length. */
const DENSE = /[A-Za-z\d+/=_-]{20,}/g

/** A model's token count without a tokenizer. It errs high, since it guards a limit. */
export function estimateTokens(text: string): number {
  let tokens = 0
  const rest = text.replace(DENSE, (run) => {
    tokens += Math.ceil(run.length * 0.75)
    return ''
  })
  for (const [piece] of rest.matchAll(PIECES)) tokens += piece > '\u07ff' ? (piece.length > 1 ? 3 : 2) : 1
  return tokens
}
