import { Script } from 'node:vm'
import { messageOf, UserError } from '../../platform/errors.ts'

interface Common {
  /** The most rows a second. */
  rate: number
  /** Only the target of this name. By default, all. */
  app?: string
  condition?: string
}

/** `from` is `main` for Electron's main process, and absent for pages. */
export type ProbeSpec = Common &
  (
    | { kind: 'log'; file: string; line: number; expression?: string }
    | { kind: 'trace'; path: string; from?: string }
    | { kind: 'watch'; expression: string; from?: string }
  )

export type Probe = ProbeSpec & { id: string; hits: number; dropped: number }
export type Logpoint = Extract<Probe, { kind: 'log' }>

export const subjectOf = (probe: ProbeSpec) =>
  probe.kind === 'log' ? `${probe.file}:${probe.line}` : probe.kind === 'trace' ? probe.path : probe.expression

const MAX_EXPRESSION = 10_000

/** Compiles it without running it. In two kinds of bracket, so that it cannot close the code that it is put in. */
export function checkExpression(what: string, code: string): void {
  if (code.length > MAX_EXPRESSION) throw new UserError(`${what} is over the limit of ${MAX_EXPRESSION} characters.`)
  try {
    for (const source of [`(${code}\n)`, `[${code}\n]`]) new Script(source)
  } catch (error) {
    throw new UserError(`${what} is not one JavaScript expression.`, messageOf(error))
  }
}
