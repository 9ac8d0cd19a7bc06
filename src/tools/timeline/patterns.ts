import { runInNewContext } from 'node:vm'
import { codeOf, UserError } from '../../platform/errors.ts'
import { isIgnored, readSettings } from '../../platform/settings.ts'
import { entryText, withoutIgnored, type Entry } from '../../store/timeline/entries.ts'
import { stepLine } from '../../store/timeline/lines.ts'

const MATCHING_MS = 3000

/** A regular expression can backtrack for hours, and only the time limit of `vm` interrupts one. */
function limited<T>(what: string, work: () => T): T {
  try {
    return runInNewContext('work()', { work }, { timeout: MATCHING_MS })
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    throw new UserError(`${what} took too long to match. Simplify it: a repeat inside a repeat, as in (a+)+, is slow.`)
  }
}

/** The entries that the project's ignore rules leave. */
export function applyIgnoreRules(root: string, entries: Entry[]): Entry[] {
  const settings = readSettings(root)
  if (!settings.ignore.length) return entries
  const apply = () => withoutIgnored(entries, (track, text) => isIgnored(settings, track, text))
  return limited('An "ignore" pattern of cyscope.config.json', apply)
}

function searchedText(entry: Entry): string {
  const { step, request } = entry
  const more = request ? [request.alias && `@${request.alias}`, request.body?.text, request.responseBody?.text] : []
  return [entryText(entry), step && stepLine(step), ...more].filter(Boolean).join('\n')
}

function compile(pattern: string): RegExp | undefined {
  try {
    return new RegExp(/^\/(.+)\/i?$/s.exec(pattern)?.[1] ?? pattern, 'im')
  } catch {
    return undefined
  }
}

/** Selectors and URLs are full of signs, so a pattern is a regular expression only where it is not found as text. */
export function matching(entries: Entry[], pattern: string): Entry[] {
  const wanted = pattern.toLowerCase()
  const found = entries.filter((entry) => searchedText(entry).toLowerCase().includes(wanted))
  const isSelector = /^[\w.#-]*\[[\w-]+[~|^$*]?=[^\]]*\]$/.test(pattern)
  const expression = !found.length && !isSelector && compile(pattern)
  return expression
    ? limited('--pattern', () => entries.filter((entry) => expression.test(searchedText(entry))))
    : found
}
