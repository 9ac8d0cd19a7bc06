import type * as t from '@babel/types'
import { isClass } from '../ast.ts'
import type { Evaluator } from './evaluator.ts'
import { Fn, Unknown } from './values.ts'

const MAX_BLIND_CALLS = 3

function paramsOf({ site: { node } }: Fn): t.Node[] {
  if (!isClass(node)) return node.params
  return node.body.body.flatMap((each) =>
    each.type === 'ClassMethod' && each.kind === 'constructor' ? each.params : [],
  )
}

export const paramNames = (fn: Fn) => paramsOf(fn).map((param) => (param.type === 'Identifier' ? param.name : ''))

/** Calls a function, or makes an instance of a class, as unknown code would. */
function callBlind(evaluator: Evaluator, fn: Fn) {
  const args = paramNames(fn).map((name) => new Unknown(name))
  return isClass(fn.site.node) ? evaluator.construct(fn, [...args, new Unknown('props')]) : evaluator.call(fn, args)
}

/**
 * Reads the files, then each wanted function in them that nothing has called: a component, a callback, a
 * `main`. Those without parameters go first, since they may call the others with real arguments.
 */
export function sweep(evaluator: Evaluator, files: string[], isWanted: (fn: Fn) => boolean): void {
  for (const file of files) evaluator.module(file)
  const chosen = new Set(files)
  const queues: [plain: Fn[], withParams: Fn[]] = [[], []]
  const done = [0, 0]
  const blindCalls = new Map<t.Node, number>()
  for (let read = 0; ;) {
    for (; read < evaluator.log.length; read++) {
      const fn = evaluator.log[read]
      if (fn instanceof Fn && chosen.has(fn.site.file)) queues[paramsOf(fn).length > 0 ? 1 : 0].push(fn)
    }
    const turn = done[0]! < queues[0].length ? 0 : 1
    const fn = queues[turn][done[turn]!++]
    if (!fn) return
    const { node, file } = fn.site
    // A callback is made anew by each call of the function around it, and sees other values each time.
    const times = blindCalls.get(node) ?? 0
    if (fn.wasCalled || (evaluator.called.has(node) && times === 0) || times >= MAX_BLIND_CALLS || !isWanted(fn))
      continue
    blindCalls.set(node, times + 1)
    evaluator.attempt(file, () => callBlind(evaluator, fn))
  }
}
