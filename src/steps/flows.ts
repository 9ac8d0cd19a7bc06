import { UserError } from '../platform/errors.ts'
import { readFlow } from './flow-files.ts'
import { paramNames, type Values } from './grammar/params.ts'
import { MAX_STEPS, parseSteps } from './grammar/parse.ts'
import type { Step } from './step.ts'

const MAX_DEPTH = 10

/** Parses `source` and each flow that it calls, so that every syntax error shows before any step runs. */
export function loadSteps(source: string, { root, env }: { root: string; env?: Values['env'] }): Step[] {
  const all: Step[] = []
  function add(steps: Step[], callers: string[], inherited?: Step['env']) {
    for (const step of steps) {
      if (all.push(inherited ? { ...step, env: { ...inherited, ...step.env } } : step) > MAX_STEPS) {
        throw new UserError(`With their flows, these are over ${MAX_STEPS} steps. Run them in parts.`)
      }
      if (step.verb !== 'flow') continue
      const [name, ...given] = step.args
      const { file, text } = readFlow(root, name!)
      if (callers.includes(file)) throw new UserError(`A flow calls itself: ${[...callers, file].join(' > ')}.`)
      if (callers.length === MAX_DEPTH)
        throw new UserError(`Flows nest at most ${MAX_DEPTH} deep: ${callers.join(' > ')}.`)
      const params: Record<string, string> = Object.fromEntries(given.map((param) => param.split(/=(.*)/s, 2)))
      const known = paramNames(text)
      const unknown = Object.keys(params).find((param) => !known.includes(param))
      if (unknown) throw new UserError(`${file} has no parameter ${unknown}. It takes: ${known.join(', ') || 'none'}.`)
      const inner = parseSteps(text, { file, params, env })
      if (inner.length === 0) throw new UserError(`${file} has no steps.`)
      add(inner, [...callers, file], all.at(-1)!.env)
    }
  }
  add(parseSteps(source, { env }), [])
  return all
}
