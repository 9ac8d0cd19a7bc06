import type { Evaluator } from '../eval/evaluator.ts'
import { HOLE, possible, textOf } from '../eval/values.ts'
import type { Fact } from './spec-facts.ts'

/** What a URL in a test can be, with the constants that it imports worked out. `…` stands for each unknown piece. */
export function urlsOf(evaluator: Evaluator, file: string, { text, node }: Fact): string[] {
  const values =
    node && evaluator.attempt(file, () => possible(evaluator, evaluator.evaluate(node, evaluator.module(file).scope)))
  const urls = (values ?? []).filter((value) => typeof value === 'string' && value !== HOLE).map(textOf)
  return urls.length > 0 ? urls.map((url) => url.replaceAll(HOLE, '…')) : [text]
}
