import type { Step } from '../step.ts'
import { find, flag, type PageContext, type Verb, type Verbs } from './verb.ts'

const SCROLL_AMOUNT = /^(?:top|bottom|[+-]?\d{1,8})$/i

export async function pointAt(context: PageContext, step: Step, need: 'click' | 'hover') {
  return context.driver.input.pointOf(await find(context, step, need))
}

const click = (count: number): Verb => ({
  kind: 'action',
  args: 'TARGET',
  rest: 'text',
  flags: { right: '' },
  async run(step, context) {
    const button = flag(step, 'right') ? 'right' : 'left'
    await context.driver.input.click(await pointAt(context, step, 'click'), { button, count })
  },
})

export const pointerVerbs: Verbs = {
  click: click(1),
  dblclick: click(2),
  hover: {
    kind: 'action',
    args: 'TARGET',
    rest: 'text',
    run: async (step, context) => context.driver.input.move(await pointAt(context, step, 'hover')),
  },
  drag: {
    kind: 'action',
    args: 'TARGET ONTO',
    async run(step, context) {
      const onto = { verb: step.verb, args: step.args.slice(1) }
      const findEnd = () => pointAt({ ...context, use() {} }, onto, 'hover')
      await context.driver.input.drag(await pointAt(context, step, 'hover'), findEnd)
    },
  },
  scroll: {
    kind: 'action',
    args: '[TARGET] [top|bottom|PIXELS]',
    check: ({ args }) =>
      (args.length === 0 || (args.length === 2 && !SCROLL_AMOUNT.test(args[1]!))) && 'Say where to scroll.',
    async run(step, context) {
      const amount = step.args.at(-1)!.toLowerCase()
      const inTarget = step.args.length === 2 || !SCROLL_AMOUNT.test(amount)
      if (inTarget) await find(context, step, 'visible')
      if (!SCROLL_AMOUNT.test(amount)) return context.driver.page('scrollIntoView')
      return context.driver.page('scroll', amount === 'top' || amount === 'bottom' ? amount : Number(amount), inTarget)
    },
  },
}
