import { setTimeout as sleep } from 'node:timers/promises'
import { StepFailure, type Step } from '../step.ts'
import { urlMatches } from '../urls.ts'
import { find, flag, isMiss, locatorOf, tryFind, until, type Verb, type Verbs } from './verb.ts'

const needsText = ({ args }: { args: string[] }) =>
  !args[0]!.trim() && 'The text is empty, and would be found anywhere.'

const expectText = (wanted: boolean): Verb => ({
  kind: 'check',
  args: 'TEXT',
  rest: 'text',
  flags: { in: 'TARGET' },
  check: needsText,
  async run(step, context) {
    const within = flag(step, 'in')
    await until(context, async (last) => {
      const outer = within && (await tryFind(context, { verb: step.verb, args: [within] }, 'visible', last))
      if (isMiss(outer)) return { ...outer, problem: `--in: ${outer.problem}` }
      const { shown, near } = await context.driver.page('shows', step.args[0]!, !!within, last)
      const evidence = near.map((line) => `${wanted ? 'near' : 'shows'} ${JSON.stringify(line)}`)
      return shown === wanted || { problem: `the text is ${wanted ? 'not' : 'still'} on screen`, evidence }
    })
  },
})

/** The milliseconds of a step such as `wait 2s`. */
export function pauseOf({ verb, args: [code = ''] }: Step): number | undefined {
  if (verb !== 'wait' || !/^\d+(?:\.\d+)?(?:ms|s)?$/.test(code)) return undefined
  return Math.min(parseFloat(code) * (/\ds$/.test(code) ? 1000 : 1), 2 ** 31 - 1)
}

const expectTruthy: Verb = {
  kind: 'check',
  args: 'CODE',
  rest: 'code',
  flags: { main: '' },
  async run(step, context) {
    const [code = ''] = step.args
    const { driver, timeoutMs, signal } = context
    const pause = pauseOf(step)
    if (pause !== undefined) return sleep(pause, undefined, { signal })
    await until(context, async () => {
      try {
        const { truthy, value } = await driver.evaluate(code, { timeoutMs, inMain: !!flag(step, 'main') })
        return truthy || { problem: `it gave ${JSON.stringify(value)}` }
      } catch (error) {
        if (!(error instanceof StepFailure)) throw error
        return { problem: error.message, final: /^it threw SyntaxError(?!.*JSON)/.test(error.message) }
      }
    })
  },
}

const expectCount = (args: string, wantedOf: (args: string[]) => number): Verb => ({
  kind: 'check',
  args,
  rest: args === 'TARGET' ? 'text' : undefined,
  check: (step) => !Number.isInteger(wantedOf(step.args)) && 'N must be a whole number.',
  async run(step, context) {
    await until(context, async () => {
      const count = await context.driver.page('count', locatorOf(step))
      return isMiss(count) ? count : count === wantedOf(step.args) || { problem: `${count} on screen` }
    })
  },
})

export const checkVerbs: Verbs = {
  wait: expectTruthy,
  'expect eval': expectTruthy,
  'expect text': expectText(true),
  'expect no-text': expectText(false),
  'expect visible': {
    kind: 'check',
    args: 'TARGET',
    rest: 'text',
    run: async (step, context) => void (await find(context, step, 'visible')),
  },
  'expect hidden': expectCount('TARGET', () => 0),
  'expect count': expectCount('TARGET N', ([, count]) => (/^\d+$/.test(count!) ? Number(count) : NaN)),
  'expect value': {
    kind: 'check',
    args: 'TARGET TEXT',
    rest: 'text',
    types: true,
    async run(step, context) {
      await until(context, async (last) => {
        const found = await tryFind(context, step, 'value', last)
        if (isMiss(found)) return found
        context.announce(found.secret)
        const problem = found.secret ? 'it has another value' : `its value is ${JSON.stringify(found.value)}`
        return found.value === step.args[1] || { problem }
      })
    },
  },
  'expect url': {
    kind: 'check',
    args: 'PATTERN',
    check: needsText,
    async run({ args }, context) {
      await until(context, async () => {
        const { url } = await context.driver.page('status')
        return urlMatches(url, args[0]!) || { problem: `the URL is ${url}` }
      })
    },
  },
}
