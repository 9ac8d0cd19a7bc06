import { parseLocator } from '../../steps/grammar/locator.ts'
import type { Step } from '../../store/timeline/steps.ts'

/** What a step looks for in the page. */
export interface Sought {
  step: Step
  selector?: string
  /** For a regular expression, its source between slashes. */
  text?: string
  /** The step whose subject it searches below. */
  scope?: Step
}

const BY_SELECTOR = /^(?:get|find|filter|children|closest|parents?|siblings|next|prev|nextAll|prevAll)$/
const LIVE_TARGETED =
  /^(?:(?:dbl|right)?click|hover|fill|type|clear|select|(?:un)?check|upload|drag|expect (?:visible|hidden|count|value))$/

function inLiveStep(step: Step): Sought | undefined {
  const [target] = step.args
  if (typeof target !== 'string') return undefined
  if (/^expect (?:no-)?text$/.test(step.name)) return { step, text: target }
  if (!LIVE_TARGETED.test(step.name)) return undefined
  const { css, name } = parseLocator(target)
  return css && (!name || /[#.[]/.test(css)) ? { step, selector: css } : { step, text: name }
}

function inCommand(step: Step): Omit<Sought, 'step'> | undefined {
  const { name, args } = step
  const [first, second] = args.flatMap((arg) => (typeof arg === 'string' || typeof arg === 'number' ? String(arg) : []))
  if (first === undefined) return undefined
  if (name === 'contains') return second === undefined ? { text: first } : { selector: first, text: second }
  if (BY_SELECTOR.test(name)) return first.startsWith('@') ? undefined : { selector: first }
  // Testing Library's queries.
  const by = /^find(?:All)?By(\w+)$/.exec(name)?.[1]
  if (by === 'TestId') return { selector: `[data-testid=${JSON.stringify(first)}]` }
  const text = by === 'Role' ? (args[1] as { name?: unknown } | null | undefined)?.name : by && first
  return typeof text === 'string' ? { text } : undefined
}

/** The last query of a chain of steps. */
export function soughtBy(chain: Step[], isLive: boolean): Sought | undefined {
  if (isLive) return chain[0] && inLiveStep(chain[0])
  const index = chain.findLastIndex(inCommand)
  const step = chain[index]
  if (!step) return undefined
  const scope = step.name === 'get' ? undefined : chain.slice(0, index).findLast(({ subject }) => subject?.count)
  return { step, scope, ...inCommand(step) }
}

/** A test of texts as `cy.contains` makes it. The pattern is the user's, so it is never run: its plain pieces must occur. */
export function textTest(wanted: string): (text: string) => boolean {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/s.exec(wanted) ?? []
  if (!source) return (text) => text.includes(wanted.replace(/\s+/g, ' ').trim())
  const fold = (text: string) => (flags!.includes('i') ? text.toLowerCase() : text)
  const choices = source.split('|').map((choice) => plainPieces(fold(choice)))
  const isWhole = /^\^[\p{L}\d ]+\$$/u.test(source)
  return (text) =>
    choices.some((pieces) => (isWhole ? fold(text) === pieces[0] : pieces.every((piece) => fold(text).includes(piece))))
}

const plainPieces = (source: string) =>
  source.replace(/\\.|\[[^\]]*\]|\{[^}]*\}|.[?*]/g, '.').match(/[\p{L}\d ]+/gu) ?? []

/** The words of a text or a pattern, to compare other texts with. */
export const plainText = (wanted: string) =>
  /^\/.+\/[a-z]*$/s.test(wanted) ? plainPieces(wanted.replace(/\/[a-z]*$/, '')).join(' ') : wanted
