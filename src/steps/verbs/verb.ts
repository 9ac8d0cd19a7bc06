import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import type { Found, Locator, Miss, Need } from '../../recorder/live/api.ts'
import type { Subject } from '../../trace/page.ts'
import type { Driver, Sessions } from '../driver.ts'
import { parseLocator } from '../grammar/locator.ts'
import { StepFailure, type Result, type Step } from '../step.ts'

export interface SessionContext {
  root: string
  /** Set when files may lie outside the project, as on the command line: the folder that they are relative to. */
  cwd?: string
  sessions: Sessions
  timeoutMs: number
  signal?: AbortSignal
  /** Gives the file's path. */
  saveFlow(name: string, steps: Step[], overwrite: boolean): string
}

export interface PageContext extends SessionContext {
  driver: Driver
  /** What a relative URL is relative to while no page is open. */
  baseUrl?: string
  /** Notes the step's element for the trace. */
  use(subject: Subject): void
  /** Writes the step to the trace. A verb that `types` calls it once it knows whether the text is a secret. */
  announce(isSecret: boolean): void
}

interface Syntax {
  /** Such as `TARGET [TEXT]`. A first argument named TARGET brings the flags `--nth` and `--in`. */
  args?: string
  /** The last argument takes the rest of the step: as one text, as code, or word by word. */
  rest?: 'text' | 'code' | 'list'
  /** Each flag's placeholder, or '' when it takes no value. N and MS must be whole numbers. */
  flags?: Record<string, string>
  /** Says what is wrong with a step, before any step runs. */
  check?(step: Step): string | false | undefined
}

/**
 * An action waits for what it starts and reports it. A saved flow leaves out the verbs that only `read`.
 * `session` verbs need no page.
 */
export type Verb = Syntax &
  (
    | {
        kind: 'action' | 'check' | 'setup' | 'read'
        /** Its last argument is typed into the page. */
        types?: boolean
        timeoutMs?: number
        run(step: Step, context: PageContext): Promise<Result | void>
      }
    | { kind: 'session'; run(step: Step, context: SessionContext): Promise<Result> | Result }
  )

export type Verbs = Record<string, Verb>

export const flag = (step: Step, name: string) => step.flags?.[name] as string | undefined

/** The absolute path of a file that a step names. */
export function fileOf({ root, cwd }: SessionContext, path: string): string {
  const file = cwd ? resolve(cwd, path) : insideProject(root, path)
  if (!existsSync(file)) throw new UserError(`There is no file ${file}.`)
  return file
}

export const isMiss = (value: unknown): value is Miss => typeof value === 'object' && !!value && 'problem' in value

/** Tries until `attempt` gives no miss. Its last try is asked to explain, which may be slow. */
export async function until<T>(context: SessionContext, attempt: (last: boolean) => Promise<T | Miss>): Promise<T> {
  const deadline = Date.now() + context.timeoutMs
  for (let pause = 10; ; pause = Math.min(pause * 2, 100)) {
    const last = Date.now() >= deadline
    const result = await attempt(last)
    if (!isMiss(result)) return result
    if (last || result.final) {
      const waited = result.final ? '' : ` (waited ${context.timeoutMs} ms)`
      throw new StepFailure(result.problem + waited, result.evidence)
    }
    await sleep(Math.max(0, Math.min(pause, deadline - Date.now())), undefined, { signal: context.signal })
  }
}

export function locatorOf(step: Step): Locator {
  const [nth, within] = [flag(step, 'nth'), flag(step, 'in')]
  return {
    ...parseLocator(step.args[0]!),
    nth: Number(nth) || undefined,
    within: within ? parseLocator(within) : undefined,
  }
}

/** One try at the step's element. */
export async function tryFind(context: PageContext, step: Step, need: Need, explain: boolean): Promise<Found | Miss> {
  const found = await context.driver.page('find', locatorOf(step), need, explain)
  if (found.subject) context.use(found.subject)
  return found
}

export const find = (context: PageContext, step: Step, need: Need) =>
  until(context, (last) => tryFind(context, step, need, last))
