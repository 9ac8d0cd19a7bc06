import { coverageOf, recordedPages, type RouteCoverage } from '../../source/coverage/coverage.ts'
import { readRecordings } from '../../source/coverage/recorded.ts'
import { skippedIn } from '../../source/scan.ts'
import { listSpecs, testFilesIn } from '../../source/specs/test-files.ts'
import { plural } from '../../trace/text.ts'
import { controlLabel } from './forms.ts'
import { changesOf, gapsOf, noMatch, scanFor } from './scanned.ts'
import { paged, redacted, type Action } from './shared.ts'

const coverage: Action = async (args, context) => {
  const scan = await scanFor(args, context)
  const specs = await listSpecs(context.root)
  const recordings = readRecordings(context.store, new Set(specs))
  const seen = scan.routes.length > 0 ? [] : recordedPages(recordings)
  const wanted = [...scan.chosen, ...seen.filter(({ path }) => path.includes(args.target ?? ''))]
  if (wanted.length === 0) return { parts: [noMatch(scan.routes), ...gapsOf(scan)], json: { routes: [] } }
  const chosen = new Set(wanted.map(({ path, file }) => `${path} ${file}`))
  const all = coverageOf(scan.tree, [...scan.routes, ...seen], testFilesIn(scan.tree, specs), recordings)
  const routes = all.filter(({ path, file }) => chosen.has(`${path} ${file}`))
  const { added, removed, part: changes } = changesOf(scan.routes, context)
  const limit = args.target ? 100 : 5

  function row({ path, file, tests, recorded, untouched, reasons }: RouteCoverage): string {
    const why = reasons.length > 0 ? ` (${reasons.join(', ')})` : ''
    const by = `${recorded ? 'seen in' : 'named in'} ${tests[0]}${tests.length > 1 ? ` +${tests.length - 1}` : ''}`
    const controls =
      untouched.slice(0, limit).map(controlLabel).join(' · ') +
      (untouched.length > limit ? ` · ${untouched.length - limit} more` : '')
    const showsControls = untouched.length > 0 && (tests.length > 0 || args.target)
    return `${path} ${tests.length > 0 ? by : `NO TEST ${file}`}${why}${showsControls ? `\n  untouched ${controls}` : ''}`
  }
  const untested = routes.filter(({ tests }) => tests.length === 0).length
  const partial = routes.filter(({ tests, untouched }) => tests.length > 0 && untouched.length > 0).length
  const unrecorded = specs.length - new Set(recordings.map(({ spec }) => spec)).size
  const parts = [
    `${untested} of ${plural(routes.length, 'route')} with no test, ${partial} more with untouched controls. Riskiest first.`,
    changes,
    ...paged(
      routes.filter(({ risk }) => risk > 0 || args.target),
      row,
      args,
    ),
    ...gapsOf(scan),
    seen.length > 0 && 'note   no routes could be read from source, so these are only the pages that tests reached',
    unrecorded > 0 &&
      `note   ${unrecorded} of ${plural(specs.length, 'spec')} judged by source alone, which misses pages reached by a click: \`run\` records them`,
    'more   source coverage ROUTE · source forms ROUTE',
  ]
  return redacted({ parts, json: { routes, added, removed, skipped: skippedIn(scan.tree) } }, context)
}
export default coverage
