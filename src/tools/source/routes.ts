import type { Route } from '../../source/routes/route.ts'
import { skippedIn } from '../../source/scan.ts'
import { plural } from '../../trace/text.ts'
import { appLabel, changesOf, gapsOf, noMatch, scanFor } from './scanned.ts'
import { paged, type Action } from './shared.ts'

const routes: Action = async (args, context) => {
  const scan = await scanFor(args, context)
  const { apps, chosen, unresolved } = scan
  const { added, removed, part: changes } = changesOf(scan.routes, context)
  const json = { routes: chosen, apps, added, removed, unresolved, skipped: skippedIn(scan.tree) }
  if (chosen.length === 0) return { parts: [noMatch(scan.routes), changes, ...gapsOf(scan)], json }

  function row({ app, framework, pattern, methods, kind, file, declaredAt, guards }: Route, index: number): string {
    const previous = index > (args.offset ?? 0) ? chosen[index - 1] : undefined
    const isFirst = previous?.app !== app || previous.framework !== framework
    const heading = isFirst
      ? `${appLabel(apps.find((each) => each.dir === app && each.framework === framework)!)}\n`
      : ''
    const tag = methods?.join(',') || (kind !== 'page' && kind)
    const place = declaredAt?.file === file ? `${file}:${declaredAt.line}` : file
    return heading + [pattern, tag, place, guards.length > 0 && `guard ${guards.join(',')}`].filter(Boolean).join(' ')
  }
  return {
    parts: [
      plural(chosen.length, 'route') + (apps.length > 1 ? ` in ${apps.length} apps` : ''),
      changes,
      ...paged(chosen, row, args),
      ...gapsOf(scan),
      'more   source forms ROUTE · source coverage',
    ],
    json,
  }
}
export default routes
