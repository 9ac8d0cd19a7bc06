import type { Found } from '../../recorder/live/api.ts'
import type { Step } from '../step.ts'
import { find, flag, isMiss, tryFind, until, type PageContext, type Verb, type Verbs } from './verb.ts'

const SCROLL_AMOUNT = /^(?:top|bottom|[+-]?\d{1,8})$/i

async function pointAt(context: PageContext, step: Step) {
  return context.driver.input.pointOf(await find(context, step, 'hover'))
}

/** Clicks the step's element, and aims again if the page shifted. Gives false when `isNeeded` spared the click. */
export function clickOn(
  context: PageContext,
  step: Step,
  need: 'click' | 'check',
  isNeeded?: (found: Found) => boolean,
) {
  const { driver } = context
  const how = { button: flag(step, 'right') ? 'right' : 'left', count: step.verb === 'dblclick' ? 2 : 1 } as const
  return until<boolean>(context, async (last) => {
    const found = await tryFind(context, step, need, last)
    if (isMiss(found)) return found
    if (isNeeded?.(found) === false) return false
    return (
      (await driver.input.click(await driver.input.pointOf(found), how)) || {
        problem: 'it moves away from the pointer',
      }
    )
  })
}

const click: Verb = {
  kind: 'action',
  args: 'TARGET',
  rest: 'text',
  flags: { right: '' },
  run: async (step, context) => void (await clickOn(context, step, 'click')),
}

export const pointerVerbs: Verbs = {
  click,
  dblclick: click,
  hover: {
    kind: 'action',
    args: 'TARGET',
    rest: 'text',
    run: async (step, context) => context.driver.input.move(await pointAt(context, step)),
  },
  drag: {
    kind: 'action',
    args: 'TARGET ONTO',
    async run(step, context) {
      const onto = { verb: step.verb, args: step.args.slice(1) }
      const findEnd = () => pointAt({ ...context, use() {} }, onto)
      await context.driver.input.drag(await pointAt(context, step), findEnd)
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
