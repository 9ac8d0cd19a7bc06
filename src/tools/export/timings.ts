import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../platform/errors.ts'
import { resolveRun } from '../../store/target.ts'
import { writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

const exportTimings: Handler<typeof params> = ({ target, out }, context) => {
  const { store, root } = context
  const all = target
    ? resolveRun(store, target).specs.map(({ spec, durationMs }) => [spec, durationMs] as const)
    : [...store.specDurations()]
  if (!all.length) throw new UserError('No spec has run whole yet, so there are no timings. Start with `run`.')
  // A job that only merges shards may have no checkout, and then no spec counts as removed.
  const present = all.filter(([spec]) => existsSync(join(root, spec)))
  const timings = (present.length ? present : all).sort(([a], [b]) => (a < b ? -1 : 1))
  const text = JSON.stringify(Object.fromEntries(timings.map(([spec, ms]) => [spec, Math.round(ms)])), null, 2)
  const { file, bytes, shown } = writeOut(context, out, 'timings.json', `${text}\n`)
  return {
    parts: [`Wrote the timings of ${timings.length} specs to ${shown}. Give every shard the same file.`],
    json: { file, bytes, specs: timings.length },
  }
}
export default exportTimings
