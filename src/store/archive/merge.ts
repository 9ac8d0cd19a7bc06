import { UserError } from '../../platform/errors.ts'
import { totals, type RunRecord, type SpecResult } from '../../trace/run.ts'
import { listOf } from '../../trace/text.ts'
import { isFiltered } from '../history.ts'

export interface Part {
  /** The name of its archive. */
  name: string
  run: RunRecord
}

const labelOf = ({ name, run: { shard } }: Part) => (shard ? `shard ${shard.index}/${shard.total}` : name)

/** One part for each shard or run. Of two, the later counts, as when CI has retried a job. */
function withoutDoubles(parts: Part[], notes: string[]): Part[] {
  const latest = new Map<unknown, Part>()
  for (const part of parts.toSorted((a, b) => a.run.startedAt - b.run.startedAt)) {
    const key = part.run.shard?.index ?? `${part.run.runId} ${part.run.startedAt}`
    const earlier = latest.get(key)
    latest.set(key, part)
    if (!earlier) continue
    const failed = earlier.run.startedAt < part.run.startedAt && totals(earlier.run.specs).failed
    notes.push(
      `${labelOf(part)} is doubled: only the later one counts${failed ? `, and the other had ${failed} failed` : ''}`,
    )
  }
  return [...latest.values()].sort((a, b) => (a.run.shard?.index ?? 0) - (b.run.shard?.index ?? 0))
}

/** Why these parts are less than the whole suite. */
function gapsIn(parts: Part[]): string[] {
  const gaps = parts.flatMap((part) => {
    const { state, shard, specs, incomplete } = part.run
    if (incomplete) return [incomplete]
    if (state !== 'finished') return shard || parts.length > 1 ? [`${labelOf(part)} did not finish (${state})`] : []
    const ran = new Set(specs.map(({ spec }) => spec))
    const left = isFiltered(part.run) ? [] : (shard?.specs.filter((spec) => !ran.has(spec)) ?? [])
    return left.length ? [`${labelOf(part)} has no result for ${listOf(left, 3)}`] : []
  })
  const { shard } = parts[0]!.run
  if (!shard) return gaps
  const present = new Set(parts.map(({ run }) => run.shard!.index))
  const missing = Array.from({ length: shard.total }, (_, i) => i + 1).filter((index) => !present.has(index))
  if (missing.length) return [`missing shard ${listOf(missing, 32, (index) => `${index}/${shard.total}`)}`, ...gaps]
  const given = parts.flatMap(({ run }) => run.shard!.specs)
  const distinct = new Set(given).size
  const agree = distinct === given.length && parts.every(({ run }) => (run.shard!.suiteSize ?? distinct) === distinct)
  return agree ? gaps : ['the shards split the specs differently: give each the same commit and timings file', ...gaps]
}

function renumber(specs: SpecResult[]): void {
  let tests = 0
  let failures = 0
  for (const spec of specs) {
    for (const test of spec.tests) {
      test.id = `t${++tests}`
      test.failure &&= `f${++failures}`
    }
    spec.failure &&= `f${++failures}`
  }
}

/** The one run that the parts make. It takes over their specs. */
export function mergeParts(given: Part[]): RunRecord {
  if (given.length > 1 && given.some(({ run }) => run.kind === 'live')) {
    throw new UserError('A live session cannot be merged with another archive. Import it alone.')
  }
  if (new Set(given.map(({ run }) => run.shard?.total)).size > 1) {
    const list = given.map((part) => `${part.name}: ${part.run.shard ? labelOf(part) : 'no shard'}`)
    throw new UserError('These archives are not shards of one run. Import each run by itself.', list.join('\n'))
  }
  const notes: string[] = []
  const parts = withoutDoubles(given, notes)
  const runs = parts.map(({ run }) => run)
  const specs = runs.flatMap((run) => run.specs)
  const incomplete = gapsIn(parts).join('; ') || undefined
  if (parts.length > 1) renumber(specs.sort((a, b) => (a.spec < b.spec ? -1 : Number(a.spec > b.spec))))
  const doubled = specs.filter(({ spec }, i) => parts.length > 1 && spec === specs[i - 1]?.spec).map(({ spec }) => spec)
  if (doubled.length) notes.push(`ran more than once: ${listOf(doubled, 3)}`)

  const { shard: _shard, pid: _pid, ...first } = runs[0]!
  const { state } = runs.find((run) => run.state !== 'finished') ?? first
  return {
    ...first,
    state,
    startedAt: Math.min(...runs.map((run) => run.startedAt)),
    durationMs: Math.max(...runs.map((run) => run.durationMs)),
    notes: [...new Set([...notes, ...runs.flatMap((run) => run.notes ?? [])])].slice(0, 20),
    incomplete,
    importedFrom: given.map(({ name }) => name),
    specs,
  }
}
