import { inertText } from '../trace/inert.ts'
import { estimateTokens } from '../trace/tokens.ts'

/** Text that came from a page, a test or a project's files. It is shown inside a fence. */
export interface Data {
  data: string
}

export interface Reply {
  /** Conclusion first, then evidence, then the call that goes deeper. A part is a line or more; empty ones are dropped. */
  parts: (string | Data | false | undefined)[]
  /** What `--json` prints. */
  json: unknown
  images?: { base64: string; mimeType: string }[]
  /** 1: a test or check failed. 2: could not run. */
  exit?: 0 | 1 | 2
  /** Workflow commands for a CI runner, each a finished line. The CLI prints them as they are. */
  annotations?: string[]
  /** A question for a person at a terminal. On a yes, the CLI repeats the call with `--yes`. */
  ask?: string
  /** A file that the CLI opens in its usual program. The daemon may have another display, or none. */
  open?: string
}

export const DEFAULT_MAX_TOKENS = 4000

/** Also keeps text from closing the fence. */
const inert = (text: string) => inertText(text).replace(/<(?=[ \t]*(?:\/[ \t]*)?page-data)/gi, '&lt;')

/** The start of `text` that fits, ending at a line's end when one is near. */
function head(text: string, tokens: number): string {
  let kept = text.slice(0, Math.max(0, tokens) * 8)
  for (let cost = estimateTokens(kept); kept && cost > tokens; cost = estimateTokens(kept)) {
    kept = kept.slice(0, Math.floor((kept.length * Math.max(0, tokens)) / (cost + 1)))
  }
  const lineEnd = kept.lastIndexOf('\n')
  return kept.length < text.length && lineEnd > kept.length / 2 ? kept.slice(0, lineEnd) : kept
}

/** Room kept for the notice of a cut, and for the lines after it that say how to go deeper. */
const CLOSING_TOKENS = 160
const FENCE_TOKENS = 10

export function renderReply(parts: Reply['parts'], maxTokens = DEFAULT_MAX_TOKENS): string {
  const blocks = parts
    .filter((part): part is string | Data => !!part)
    .map((part) => ({ fenced: typeof part !== 'string', text: inert(typeof part === 'string' ? part : part.data) }))
    .filter(({ text }) => text)
  const show = ({ fenced, text }: (typeof blocks)[number]) => (fenced ? `<page-data>\n${text}\n</page-data>` : text)
  const whole = blocks.map(show).join('\n')
  if (whole.length <= maxTokens * 8 && estimateTokens(whole) <= maxTokens) return whole

  const last = blocks.at(-1)!
  const closing = !last.fenced && estimateTokens(last.text) < CLOSING_TOKENS - 40 ? blocks.pop()!.text : undefined
  const shown: string[] = []
  let room = Math.max(maxTokens - CLOSING_TOKENS, 40)
  let leftOut = 0
  for (const block of blocks) {
    const text = leftOut ? '' : head(block.text, room - FENCE_TOKENS)
    if (text) shown.push(show({ ...block, text }))
    room -= estimateTokens(text) + FENCE_TOKENS
    leftOut += block.text.length - text.length
  }
  if (leftOut) shown.push(`cut    ${leftOut} characters left out: narrow the query, or raise --max-tokens`)
  return [...shown, ...(closing ? [closing] : [])].join('\n')
}
