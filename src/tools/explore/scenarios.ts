import type { Report, Trial } from '../../explore/report.ts'
import { coverageOf, recordedPages } from '../../source/coverage/coverage.ts'
import { readRecordings } from '../../source/coverage/recorded.ts'
import { routeMatcher } from '../../source/routes/match.ts'
import { scanRoutes } from '../../source/scan.ts'
import { listSpecs, testFilesIn } from '../../source/specs/test-files.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'

const MAX_SHOWN = 25

/** Whether a test reaches the route of that URL, by its recording or by its source. */
async function testedRoutes({ root, store }: Context): Promise<(url: string) => boolean> {
  const { tree, routes } = await scanRoutes(root, store)
  const specs = await listSpecs(root)
  const recordings = readRecordings(store, new Set(specs))
  const subjects = routes.length > 0 ? routes : recordedPages(recordings)
  const covered = coverageOf(tree, subjects, testFilesIn(tree, specs), recordings)
  const tested = new Set(covered.filter(({ tests }) => tests.length > 0).map(({ path }) => path))
  const routeOf = routeMatcher(subjects)
  return (url) => tested.has(routeOf(url)?.path ?? '')
}

/** The flows that were run, those on routes that no test reaches first. */
export async function scenariosOf(report: Report, context: Context): Promise<Reply> {
  const isTested = await testedRoutes(context)
  const all = report.trials.map((trial) => ({ ...trial, gap: !isTested(trial.route) }))
  const worth = ({ gap, verdict, isForm, control }: Trial & { gap: boolean }) =>
    8 * Number(gap) + 4 * Number(verdict !== 'unverified') + 2 * Number(isForm) + Number(!control.startsWith('link'))
  const sorted = all.sort((a, b) => worth(b) - worth(a))
  const count = (verdict: string) => `${all.filter((each) => each.verdict === verdict).length} ${verdict}`
  const lines = sorted
    .slice(0, MAX_SHOWN)
    .map(
      ({ verdict, route, control, flow, gap }) =>
        `${verdict} ${route} ${control}${gap ? ' (no test)' : ''}\n   ${flow}`,
    )
  return {
    parts: [
      `${plural(all.length, 'scenario')}: ${['passed', 'failed', 'unverified'].map(count).join(', ')}${all.length > MAX_SHOWN ? `. The first ${MAX_SHOWN}; --json has all` : ''}`,
      { data: lines.join('\n') },
    ],
    json: sorted.map(({ verdict, route, control, flow, gap }) => ({ verdict, route, control, flow, gap })),
  }
}
