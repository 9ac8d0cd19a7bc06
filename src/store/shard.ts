import { UserError } from '../platform/errors.ts'
import { checkEncoding, readJsonc } from '../platform/jsonc.ts'

/** Milliseconds by spec. */
export type Timings = ReadonlyMap<string, number>

const MAX_SHARDS = 1000
/** What a spec costs besides its tests: without it, all very short specs would go to one shard. */
const LOAD_MS = 100

/** The same name on every system. */
const canonical = (spec: string) => spec.replaceAll('\\', '/').replace(/^\.\//, '').normalize()

/** The specs of shard `index`, from 1, in their given order. Any machine with the same specs and timings agrees. */
export function shardOf(specs: readonly string[], index: number, total: number, timings?: Timings): string[] {
  if (![index, total].every(Number.isInteger) || index < 1 || index > total || total > MAX_SHARDS) {
    throw new UserError(`There is no shard ${index}/${total}. Use --shard I/N, with I from 1 to N and N up to 1000.`)
  }
  const names = [...new Set(specs.map(canonical))].sort()
  const known = names.flatMap((name) => timings?.get(name) ?? []).sort((a, b) => a - b)
  const typical = known[known.length >> 1] ?? 0
  const cost = (name: string) => Math.round(timings?.get(name) ?? typical) + LOAD_MS

  // The longest first, each to the shard that has least so far.
  const loads = Array.from({ length: total }, () => 0)
  const mine = new Set<string>()
  for (const name of names.sort((a, b) => cost(b) - cost(a))) {
    const lightest = loads.indexOf(Math.min(...loads))
    loads[lightest]! += cost(name)
    if (lightest === index - 1) mine.add(name)
  }
  return specs.filter((spec) => mine.has(canonical(spec)))
}

/** Reads what `export timings` writes: `{ "cypress/e2e/cart.cy.ts": 1400 }`. */
export function readTimings(file: string): Timings {
  const data = readJsonc(file, 20) ?? {}
  const problem = (what: string) =>
    new UserError(`${file}: ${what}. It should map each spec to milliseconds; \`export timings\` writes one.`)
  if (typeof data !== 'object' || Array.isArray(data)) throw problem('this is not a timings file')
  return new Map(
    Object.entries(data).map(([spec, ms]) => {
      checkEncoding(file, spec)
      if (!Number.isFinite(ms) || ms < 0) throw problem(`the value of ${JSON.stringify(spec)} is not a duration`)
      return [canonical(spec), ms]
    }),
  )
}
