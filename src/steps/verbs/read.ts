import { faultLines } from '../describe.ts'
import { LAST_ACTION } from '../driver.ts'
import { find, flag, type Verbs } from './verb.ts'

export const readVerbs: Verbs = {
  snap: {
    kind: 'read',
    args: '[TARGET]',
    rest: 'text',
    flags: { diff: '' },
    async run(step, context) {
      const inTarget = step.args.length > 0
      if (inTarget) await find(context, step, 'visible')
      return { output: await context.driver.outline({ inTarget, diff: !!flag(step, 'diff') }) }
    },
  },
  screenshot: { kind: 'read', run: async (_, { driver }) => ({ image: await driver.screenshot() }) },
  state: {
    kind: 'read',
    flags: { screenshot: '' },
    async run(step, { driver }) {
      const [page, activity] = await Promise.all([driver.page('status'), driver.activity(LAST_ACTION)])
      const readiness = page.blank ? 'blank' : page.readyState === 'loading' ? 'loading' : 'ready'
      const faults = faultLines(activity, page.url)
      return {
        note: [page.url, page.title && JSON.stringify(page.title), readiness].filter(Boolean).join(' '),
        output: [page.focus && `focus ${page.focus}`, page.overlay, ...faults].filter(Boolean).join('\n'),
        image: flag(step, 'screenshot') ? await driver.screenshot() : undefined,
      }
    },
  },
  targets: { kind: 'read', run: async (_, { driver }) => ({ output: (await driver.targets()).join('\n') }) },
}
