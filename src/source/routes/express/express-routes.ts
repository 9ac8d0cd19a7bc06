import { isCall, lineOf } from '../../ast.ts'
import type { Evaluator } from '../../eval/evaluator.ts'
import { paramNames, sweep } from '../../eval/sweep.ts'
import { flatten, isText, textOf, Unknown, type Fn, type Site, type Value } from '../../eval/values.ts'
import { MARKS } from '../../tree/hints.ts'
import { packageOf } from '../../tree/packages.ts'
import type { Candidates } from '../candidates.ts'
import { middlewareMounts } from '../nuxt-config.ts'
import { joinPaths, MAX_NESTING, type Findings } from '../route.ts'
import { argumentNames, chainOf, isApp, isEndpoint, isGuard, isPath, isRouter, routersIn, VERBS } from './calls.ts'
import { viewsOf } from './views.ts'

/** Express apps, with the routers that are mounted on them. */
export function expressRoutes(evaluator: Evaluator, candidates: Candidates, findings: Findings): void {
  const { tree } = evaluator

  const importsExpress = (file: string) => tree.hints(file).imports.some((name) => name.startsWith('express'))
  const servers = new Set(
    candidates
      .all(MARKS.serverRoutes)
      .filter(importsExpress)
      .map((file) => packageOf(tree, file)),
  )
  const files = candidates.used(MARKS.serverRoutes).filter((file) => servers.has(packageOf(tree, file)))
  const isHandler = (fn: Fn) => paramNames(fn).some((name) => /^_?(?:req|res|request|response)$/.test(name))
  sweep(evaluator, files, (fn) => !isHandler(fn) && /app|server|rout|express/i.test(evaluator.textAt(fn.site)))

  const callsOn = new Map<Unknown, { call: Unknown; route?: Unknown; inside: Unknown[] }[]>()
  const mounted = new Set<Unknown>()
  // The log grows while it is read: finding what is mounted reads more files.
  for (const call of evaluator.log) {
    if (!(call instanceof Unknown) || !call.site || !(VERBS.has(call.name) || call.name === 'use')) continue
    const chain = chainOf(call.from?.from)
    if (!chain || !servers.has(packageOf(tree, call.site.file))) continue
    const inside = call.name === 'use' ? routersIn(evaluator, call.args!).filter((each) => each !== chain.router) : []
    callsOn.getOrInsert(chain.router, []).push({ call, route: chain.route, inside })
    for (const router of inside) mounted.add(router)
  }

  const reached = new Set<Site['node']>()
  const lost: Site[] = []
  const pathsIn = (value: Value) => {
    const options = flatten(evaluator, value)
    return options.some(isText) ? options.filter(isText) : options.map(textOf)
  }

  function visit(router: Unknown, prefix: string, inherited: string[], app: string, above: Unknown[]): void {
    const guards = inherited.map((name) => ({ name, under: '/' }))
    const guardsAt = (path: string) =>
      guards.filter(({ under }) => `${path}/`.startsWith(joinPaths(under, '.').slice(0, -1))).map(({ name }) => name)
    for (const { call, route, inside } of callsOn.get(router) ?? []) {
      evaluator.spend(1)
      const [site, args] = [call.site!, call.args!]
      const isUse = call.name === 'use'
      const hasPath = isUse && args.length > 1 && flatten(evaluator, args[0]).some(isPath)
      const answers =
        hasPath && pathsIn(args[0]).every((path) => /\w\/?$/.test(path)) && isEndpoint(evaluator, args.at(-1))
      if (isUse && !answers) {
        const routers = inside.filter((inner) => !above.includes(inner))
        const names = argumentNames(site)
          .slice(hasPath ? 1 : 0, routers.length > 0 ? -1 : undefined)
          .filter(isGuard)
        for (const path of hasPath ? pathsIn(args[0]) : ['/']) {
          if (routers.length === 0) guards.push(...names.map((name) => ({ name, under: path.replace(/\*$/, '') })))
          for (const inner of above.length < MAX_NESTING ? routers : []) {
            visit(inner, joinPaths(prefix, path), [...guardsAt(path), ...names], app, [...above, router])
          }
        }
        continue
      }
      // `app.get(name)` reads a setting.
      if (!route && args.length < 2) continue
      for (const path of pathsIn((route ?? call).args![0])) {
        if (!isText(prefix + path) || !/^(?:$|[/*{:])/.test(path)) {
          if (!isText(path) || !isText(prefix)) lost.push(site)
          continue
        }
        reached.add(site.node)
        const names = argumentNames(site)
        const isMiddleware = /^(?:all|options)$/.test(call.name) && /(?<!:\w+)\*$/.test(path)
        if (isMiddleware) {
          guards.push(...names.filter(isGuard).map((name) => ({ name, under: path.slice(0, -1) })))
          continue
        }
        const views = call.name === 'get' ? viewsOf(evaluator, args.at(-1), app) : undefined
        findings.routes.push({
          pattern: joinPaths(prefix, path),
          file: site.file,
          declaredAt: {
            file: site.file,
            line: lineOf(isCall(site.node) && 'property' in site.node.callee ? site.node.callee.property : site.node),
          },
          kind: views ? 'page' : 'api',
          methods: [isUse ? 'ALL' : call.name === 'del' ? 'DELETE' : call.name.toUpperCase()],
          guards: [...guardsAt(path), ...names.slice(0, -1).filter(isGuard)],
          layouts: views,
          app,
          framework: 'express',
        })
      }
    }
  }

  const mounts = middlewareMounts(evaluator)
  const start = (router: Unknown) => {
    const { file } = router.site ?? callsOn.get(router)![0]!.call.site!
    evaluator.attempt(file, () => visit(router, mounts.get(file) ?? '', [], packageOf(tree, file), []))
  }
  const nodesOn = (router: Unknown) => callsOn.get(router)?.map(({ call }) => call.site!.node) ?? []
  const onMounted = new Set([...mounted].flatMap(nodesOn))
  // A factory that was also called blind made a copy of a mounted router.
  const isCopy = (router: Unknown) =>
    nodesOn(router).filter((node) => onMounted.has(node)).length > nodesOn(router).length / 2
  const loose = [...callsOn.keys()].filter((router) => !isCopy(router))
  const apps = loose.filter(isApp)
  const made = evaluator.log.filter((value) => value instanceof Unknown && isRouter(value) && isApp(value))
  // A file that could not be read to its end may mount any router.
  const cutShort = files.filter((file) => tree.skipped.has(file) && /\bexpress\(/.test(tree.text(file)))
  const hasApp = new Set([...made.map(({ site }) => site!.file), ...cutShort].map((file) => packageOf(tree, file)))
  apps.forEach(start)
  for (const router of loose) {
    if (isApp(router) || nodesOn(router).some((node) => reached.has(node))) continue
    if (!router.site || !hasApp.has(packageOf(tree, router.site.file))) start(router)
    else lost.push(router.site)
  }
  for (const { file, node } of lost) if (!reached.has(node)) findings.unresolved.push({ file, line: lineOf(node) })
}
