import { escapeRegExp } from '../../source/ast.ts'
import { escapeForCode } from '../../steps/grammar/params.ts'
import type { IsIgnored } from '../../store/timeline/entries.ts'
import type { NetRequest } from '../../store/timeline/requests.ts'
import type { Page } from '../../trace/dom/node.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { joined, js, Variable, type Code, type Value } from './code.ts'
import type { Conventions } from './conventions.ts'
import type { HELPERS } from './helpers.ts'
import { cypressName, type Done } from './take.ts'

export interface Statement {
  /** The best first. The next is tried when one fails in Cypress. */
  variants: Code[]
  step?: Done
  /** No step asked for it, so it may be left out when it does not hold in each run. */
  derived?: boolean
  /** It is there only for that other statement. */
  serves?: Statement
}

/** An action with the steps that follow it, up to the next action. The first may have no action. */
export interface Scene {
  action?: Done
  steps: Done[]
  /** The number of the last step before it. */
  previous: number
  from: number
  to: number
  requests: NetRequest[]
  /** The requests that a check of the flow waits for. */
  awaited: Set<NetRequest>
  /** What has to be in place before the action. */
  setup: Statement[]
  body: Statement[]
}

/** What the translation of a step can see. */
export interface Stage {
  conventions: Conventions
  isIgnored: IsIgnored
  events: TraceEvent[]
  /** Up to the current one, which is last. */
  scenes: Scene[]
  scene: Scene
  /** The page after step `n`. Each of the two is good until its own next call. */
  pageAfter(n: number): Page | undefined
  earlierPage(n: number): Page | undefined
  /** An alias that no other has. */
  alias(wanted: string): string
  /** The values of the variables. */
  given: string[]
  helpers: Set<keyof typeof HELPERS>
  /** For a finding: the words that describe its fault. */
  fault?: string
}

/** The ways to write a step, the best first, or why there is none. No way at all means that it needs no code. */
export type Translation = Code | Code[] | string
export type Translators = Record<string, (step: Done, stage: Stage) => Translation>

/** A text of a step, with a reference in place of each value from the environment. */
export function referring(text: string, { env = {} }: Done): Value {
  const names = new Map(
    Object.entries(env).flatMap(([name, value]) =>
      value ? [[value, name] as const, [escapeForCode(value), name] as const] : [],
    ),
  )
  if (names.size === 0) return text
  const pattern = [...names.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp)
  const parts = text
    .split(new RegExp(`(${pattern.join('|')})`))
    .flatMap((part, index): Value[] => (index % 2 ? [new Variable(cypressName(names.get(part)!))] : part ? [part] : []))
  if (parts.length < 2) return parts[0] ?? ''
  // Cypress reads a variable of digits as a number, and two of those would be added.
  return joined(parts.some((part) => typeof part === 'string') && parts.length === 2 ? parts : ['', ...parts], ' + ')
}

/** As `referring`, for a place where a number would not do. */
export function referringText(text: string, step: Done): Value {
  const value = referring(text, step)
  return value instanceof Variable ? js`String(${value})` : value
}

export const refers = (text: string, step: Done) => typeof referring(text, step) !== 'string'

/** The scenes that a check looks back on: since its `--since` mark, or else since the last action. */
export function scenesSince(step: Done, { scenes, scene }: Stage): Scene[] {
  const mark = step.flags?.since
  if (mark === undefined || mark === 'last-action') return [scene]
  const at = scenes.findLastIndex(({ steps }) =>
    steps.some(({ verb, args, n }) => verb === 'mark' && args[0] === mark && n < step.n),
  )
  return scenes.slice(Math.min(at + 1, scenes.length - 1))
}
