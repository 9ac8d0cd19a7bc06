import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { flatten, Obj, Ref, textsOf } from '../eval/values.ts'
import { dependency, scriptNamed } from '../tree/packages.ts'
import { Config } from '../eval/config.ts'
import { factOf, guardFiles, methodsOf } from './file-facts.ts'
import { filesAbove, patternFrom, withoutIndex } from './file-names.ts'
import { joinPaths, type Found } from './route.ts'

/** Applies `(.)photo`, `(..)photo` and `(...)photo`, which show the route of another folder. */
function intercepted(segments: string[]): string[] {
  return segments.reduce<string[]>((path, segment) => {
    const [, marker = '', name = segment] = /^((?:\(\.{1,3}\))+)(.+)/.exec(segment) ?? []
    const up = marker === '(...)' ? path.length : marker.split('(..)').length - 1
    return [...path.slice(0, Math.max(0, path.length - up)), name]
  }, [])
}

/** The middleware as a guard of the paths that its matcher names, when it deals with who is logged in. */
function middlewareGuard(evaluator: Evaluator, dir: string): (pattern: string) => string[] {
  const file = ['middleware', 'src/middleware', 'proxy', 'src/proxy']
    .map((name) => scriptNamed(evaluator.tree, dir, name))
    .find(Boolean)
  if (!file || !/auth|session|token|log-?in|sign-?in/i.test(evaluator.tree.text(file))) return () => []
  const matchers = flatten(evaluator, evaluator.get(new Ref(file, 'config'), 'matcher'))
    .flatMap((each) => textsOf(evaluator, each instanceof Obj ? each.props.get('source') : each))
    .filter((matcher) => !matcher.includes('(?!'))
  return (pattern) => {
    const covers = (matcher: string) => {
      const prefix = matcher.replace(/\/?[:(].*/, '')
      return pattern === prefix || (prefix !== matcher && pattern.startsWith(`${prefix}/`))
    }
    return matchers.some(covers) ? [file] : []
  }
}

export function nextRoutes(evaluator: Evaluator, app: string): Found[] {
  const { tree } = evaluator
  const config = new Config(evaluator, app, 'next.config')
  const given = config.texts('pageExtensions')
  const defaults = ['tsx', 'ts', 'jsx', 'js', ...(dependency(tree, app, 'nextra') ? ['md', 'mdx'] : [])]
  const extensions = (given.length > 0 ? given : defaults).sort((a, b) => b.length - a.length)
  const base = config.base('basePath')
  const middleware = middlewareGuard(evaluator, app)

  function filesIn(name: string) {
    const folder = [name, `src/${name}`]
      .map((each) => posix.join(app, each))
      .find((each) => tree.under(each).length > 0)
    if (!folder) return []
    return tree.under(folder).flatMap((path) => {
      const extension = extensions.find((each) => path.endsWith(`.${each}`))
      if (!extension || path.endsWith('.d.ts')) return []
      return [{ folder, file: `${folder}/${path}`, segments: path.slice(0, -extension.length - 1).split('/') }]
    })
  }
  const route = (segments: string[], file: string, isApi: boolean, layouts: string[]): Found => {
    const pattern = patternFrom(segments, '+')
    return {
      pattern: joinPaths(base, pattern),
      file,
      kind: isApi ? 'api' : 'page',
      methods: isApi ? methodsOf(tree, file) : undefined,
      guards: [...middleware(pattern), ...guardFiles(tree, [...layouts, file])],
      layouts,
      app,
      framework: 'next',
    }
  }

  const layoutNames = extensions.map((each) => `layout.${each}`)
  const isSlot = ({ file }: { file: string }) => Number(/\/@|\/\(\./.test(file))
  const inApp = filesIn('app')
    .sort((a, b) => isSlot(a) - isSlot(b))
    .flatMap(({ folder, file, segments }) => {
      const name = segments.pop()
      if ((name !== 'page' && name !== 'route') || segments.some((segment) => segment.startsWith('_'))) return []
      // A slot's catch-all only fills the slot on the pages of others.
      if (segments.some((segment) => segment.startsWith('@')) && segments.at(-1)!.includes('[...')) return []
      const layouts = name === 'page' ? filesAbove(tree, folder, segments, layoutNames) : []
      const path = intercepted(segments.filter((segment) => !/^@|^\([^()]*\)$/.test(segment)))
      return route(path, file, name === 'route', layouts)
    })
  const inPages = filesIn('pages').flatMap(({ file, segments }) => {
    const isSpecial = /^(?:_app|_document|_error|_middleware|_meta)$|\.(?:test|spec|stories|cy)$/.test(segments.at(-1)!)
    if (isSpecial || segments.includes('__tests__') || factOf(tree, 'isHelper', file)) return []
    const isErrorPage = segments.length === 1 && /^(?:404|500)$/.test(segments[0]!)
    return {
      ...route(withoutIndex(segments), file, segments[0] === 'api', []),
      ...(isErrorPage && { kind: 'fallback' as const }),
    }
  })
  return [...inApp, ...inPages]
}
