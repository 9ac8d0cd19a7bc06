export const MARKER = '[redacted]'

/** A stretch of text that holds a secret. */
export interface Span {
  start: number
  end: number
  /** A number in JSON, whose marker needs quotes to keep the JSON valid. */
  isNumber?: boolean
}

/** Line breaks stay, so that line numbers do. */
export function hideSpans(text: string, spans: Span[]): string {
  if (!spans.length) return text
  let result = ''
  let done = 0
  for (const { start, end, isNumber } of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= done) continue
    if (start >= done) result += text.slice(done, start) + (isNumber ? `"${MARKER}"` : MARKER)
    result += text.slice(Math.max(start, done), end).replace(/[^\n]+/g, '')
    done = end
  }
  return result + text.slice(done)
}
