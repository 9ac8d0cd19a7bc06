import { UserError } from '../../platform/errors.ts'
import type { App } from '../../source/routes/find-routes.ts'
import { routeMatcher } from '../../source/routes/match.ts'
import type { Route } from '../../source/routes/route.ts'
import { scanRoutes, skippedIn, type Scan } from '../../source/scan.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import type { Context } from '../tool.ts'
import type { Args } from './shared.ts'

const NO_ROUTES =
  'No routes found. cyscope reads Next.js, SvelteKit, Nuxt, Vue Router, React Router, Angular and Express. If the app is in another folder, pass --project.'

export const appLabel = ({ dir, framework, port, hash }: App) =>
  [dir === '.' ? framework : `${dir} ${framework}`, port && `port ${port}`, hash && 'routes after #']
    .filter(Boolean)
    .join(' · ')

/** The scan, with the routes that the call's `--app` and target choose. */
export async function scanFor({ app, target }: Args, { root, store }: Context) {
  const scan = await scanRoutes(root, store)
  const wanted = app
    ?.replaceAll('\\', '/')
    .replace(/^\.\/(?=.)|\/$/g, '')
    .toLowerCase()
  const isChosen = (dir: string, framework: string) =>
    !wanted || framework === wanted || `/${dir.toLowerCase()}`.endsWith(`/${wanted}`)
  const apps = scan.apps.filter(({ dir, framework }) => isChosen(dir, framework))
  if (wanted && apps.length === 0)
    throw new UserError(`There is no app ${app}. Use a folder or a framework of:`, scan.apps.map(appLabel).join('\n'))
  const inApps = scan.routes.filter((route) => isChosen(route.app, route.framework))
  const named = inApps.filter(
    ({ pattern, path }) => !target || `${pattern} ${path}`.toLowerCase().includes(target.toLowerCase()),
  )
  const byUrl =
    named.length === 0 && target?.includes('/')
      ? routeMatcher(inApps.filter(({ kind }) => kind !== 'fallback'))(target)
      : undefined
  return { ...scan, apps, chosen: byUrl ? [byUrl] : named }
}

export const noMatch = (routes: Route[]) =>
  routes.length > 0 ? `No route matches. \`source routes\` lists all ${routes.length}.` : NO_ROUTES

const some = (items: string[], limit: number) =>
  items.slice(0, limit).join(' · ') + (items.length > limit ? ` · and ${items.length - limit} more (--json)` : '')

/** What the scan could not read. */
export function gapsOf({ tree, unresolved }: Scan): Reply['parts'] {
  const skipped = skippedIn(tree).map(({ file, reason }) => `${file} (${reason.slice(0, 80)})`)
  const lines = [
    unresolved.length > 0 &&
      `left out, since only run time can tell their paths: ${some(
        unresolved.map(({ file, line }) => `${file}:${line}`),
        4,
      )}`,
    skipped.length > 0 && `skipped ${plural(skipped.length, 'file')}: ${some(skipped, 3)}`,
  ]
  return [{ data: lines.filter(Boolean).join('\n') }]
}

/** The routes added and removed since the last call that reported them. */
export function changesOf(routes: Route[], { store }: Context) {
  const now = new Set(routes.map(({ app, path }) => (app === '.' ? path : `${app} ${path}`)))
  const saved = store.readState<unknown>('source-routes')
  const before = Array.isArray(saved) ? new Set<string>(saved) : undefined
  const [added, removed] = before ? [[...now.difference(before)], [...before.difference(now)]] : [[], []]
  if (before ? added.length + removed.length > 0 : now.size > 0) store.writeState('source-routes', [...now])
  const lines = Object.entries({ added, removed }).filter(([, paths]) => paths.length > 0)
  return {
    added,
    removed,
    part: { data: lines.map(([what, paths]) => `${what} since the last scan: ${some(paths, 10)}`).join('\n') },
  }
}
