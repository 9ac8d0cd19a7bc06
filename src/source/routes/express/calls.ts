import { isCall, namesOf, type Call } from '../../ast.ts'
import type { Evaluator } from '../../eval/evaluator.ts'
import { paramNames } from '../../eval/sweep.ts'
import { flatten, Fn, possible, Unknown, type Site, type Value } from '../../eval/values.ts'
import { isGuardName } from '../route.ts'

export const VERBS = new Set(['get', 'post', 'put', 'patch', 'delete', 'del', 'head', 'options', 'all'])

const isExpress = ({ library }: Unknown) => /^express(?:-promise-router|-async-router)?$/.test(library ?? '')
export const isRouter = (value: Unknown) =>
  !!value.args && !value.from?.args && isExpress(value) && /^(?:default|Router|AsyncRouter)$/.test(value.name)
export const isApp = (router: Unknown) => router.library === 'express' && router.name === 'default'

/** The router at the start of a chain of calls, and the `route(path)` in the chain if there is one. */
export function chainOf(value: Value): { router: Unknown; route?: Unknown } | undefined {
  let route: Unknown | undefined
  for (let link = value; link instanceof Unknown; link = link.from?.from) {
    // An `app` that is a parameter belongs to a file that a loader hands the app to.
    if (isRouter(link) || (/^app(?:lication)?$/.test(link.name) && !link.from)) return { router: link, route }
    // An add-on gives back what it was given, as in `withAsync(router)` or `withSockets(app).app`.
    const addOn = link.name === 'app' ? link.from! : link
    if (addOn.args && addOn.library?.includes('express') && !isExpress(addOn) && !addOn.from?.from?.args) {
      const inner = chainOf(addOn.args[0])
      return inner && { ...inner, route }
    }
    if (!link.args || !(VERBS.has(link.name) || /^(?:route|use|param|set|enable|disable|engine)$/.test(link.name)))
      return
    if (link.name === 'route') route ??= link
  }
}

/** The routers among the arguments of `use`, also behind `vhost(…)`, a lazy loader or a handler that passes on. */
export function routersIn(evaluator: Evaluator, args: Value[], isWrapped = false): Unknown[] {
  return flatten(evaluator, args).flatMap((arg) => {
    const chain = chainOf(arg)
    if (chain) return chain.router
    if (arg instanceof Unknown) return arg.library && arg.args && !isWrapped ? routersIn(evaluator, arg.args, true) : []
    if (!(arg instanceof Fn)) return []
    const params = paramNames(arg)
    const run = () =>
      evaluator.attempt(arg.site.file, () =>
        evaluator.call(
          arg,
          params.map((name) => new Unknown(name)),
        ),
      )
    if (params.length === 0) return isWrapped ? routersIn(evaluator, [run()], true) : []
    // As in `(req, res, next) => router(req, res, next)`.
    if (params.length !== 3 || evaluator.textAt(arg.site).replace(/\s/g, '').split(`(${params})`).length < 3) return []
    const before = evaluator.log.length
    run()
    return evaluator.log.slice(before).flatMap((call) => (call instanceof Unknown && chainOf(call.from)?.router) || [])
  })
}

/** The names of a call's arguments as they are written, such as `auth.required` or `passport.authenticate`. */
export function argumentNames({ node }: Site): string[] {
  return ((node as Call).arguments ?? [])
    .flatMap((arg): (Site['node'] | null)[] => (arg.type === 'ArrayExpression' ? arg.elements : [arg]))
    .map((arg) =>
      arg
        ? namesOf(isCall(arg) ? arg.callee : arg)
            .filter(Boolean)
            .join('.')
        : '',
    )
}

export const isGuard = (name: string) =>
  !/optional|controller\.|validat|limit|csrf/i.test(name) &&
  (isGuardName(name.split('.').at(-1)!) || name.startsWith('auth.'))

/** Whether what is given to `use` answers by itself, where middleware would pass the request on or turn it away. */
export function isEndpoint(evaluator: Evaluator, handler: Value): boolean {
  return possible(evaluator, handler).every((each) => {
    if (each instanceof Unknown)
      return /^(?:express-graphql|graphql-http|@apollo\/server|@as-integrations)/.test(each.library ?? '')
    const source = each instanceof Fn ? evaluator.textAt(each.site) : ''
    // One mention is the parameter, and `next(error)` is a way to fail.
    const passesOn = (source.match(/\bnext\b(?!\((?:new|err))/g)?.length ?? 0) > 1
    const answers = /\bres(?:ponse)?\.(?:status\(20\d\)\.)?(?:(?:send|sendFile|json|render|end)\(|sendStatus\(20)/.test(
      source,
    )
    return answers && !passesOn && !/\b404\b|\berr(?:or)?\b[^,()]*,\s*_?req/.test(source)
  })
}

/** Whether the first argument of `use` is a path and no middleware. When unsure it is, so that no prefix is lost. */
export function isPath(value: Value): boolean {
  if (!(value instanceof Unknown)) return typeof value === 'string' || value instanceof RegExp
  if (chainOf(value) || value.library?.startsWith('express')) return false
  if (value.args) return /^(?:get|getOrThrow|join|replace|asString)$/.test(value.name)
  return (
    /path|prefix|url|base|root|version/i.test(value.name) ||
    !(value.library || isGuardName(value.name) || /middleware/i.test(value.name))
  )
}
