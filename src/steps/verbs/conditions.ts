import { readFileSync } from 'node:fs'
import type { Emulation, NetworkRule } from '../driver.ts'
import type { Step } from '../step.ts'
import { fileOf, flag, type PageContext, type Verb, type Verbs } from './verb.ts'

const IOS = (device: string) =>
  `Mozilla/5.0 (${device} OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1`
const ANDROID =
  'Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36'

export const DEVICES: Record<string, Emulation['screen']> = {
  iphone: { width: 393, height: 852, scale: 3, mobile: true, userAgent: IOS('iPhone; CPU iPhone') },
  'iphone-se': { width: 375, height: 667, scale: 2, mobile: true, userAgent: IOS('iPhone; CPU iPhone') },
  ipad: { width: 820, height: 1180, scale: 2, mobile: true, userAgent: IOS('iPad; CPU') },
  android: { width: 412, height: 915, scale: 2.625, mobile: true, userAgent: ANDROID },
  desktop: { width: 1280, height: 720 },
}
const SPEEDS: Record<string, [latencyMs: number, kbps: number]> = {
  '3g': [2000, 400],
  'slow-4g': [560, 1440],
  '4g': [165, 8100],
  off: [0, 0],
}
const own = <T>(table: Record<string, T>, key: string) =>
  Object.entries(table).find(([name]) => name === key.toLowerCase())?.[1]

/** `read` gives undefined, or throws, for a value that it cannot use. */
function setting(args: string, read: (value: string) => Emulation | false | undefined): Verb {
  const valueOf = (step: Step) => step.args.join(' ')
  return {
    kind: 'setup',
    args,
    rest: args ? 'text' : undefined,
    check(step) {
      try {
        return !read(valueOf(step)) && 'That value is not known.'
      } catch {
        return 'That value is not known.'
      }
    },
    run: (step, { driver }) => driver.emulate(read(valueOf(step)) as Emulation),
  }
}

const network = (offline: boolean, [latencyMs, kbps] = [0, 0]) => ({ network: { offline, latencyMs, kbps } })

function addRule({ driver }: PageContext, step: Step, answer?: NetworkRule['answer']) {
  const rule = { pattern: step.args[0]!, method: flag(step, 'method')?.toUpperCase(), answer }
  return driver.changeRules((rules) => [
    rule,
    ...rules.filter((old) => old.pattern !== rule.pattern || old.method !== rule.method),
  ])
}

const removeRules: Verb = {
  kind: 'setup',
  args: '[PATTERN]',
  async run({ args: [pattern] }, { driver }) {
    let removed = 0
    await driver.changeRules((rules) => {
      const kept = rules.filter((rule) => pattern !== undefined && rule.pattern !== pattern)
      removed = rules.length - kept.length
      return kept
    })
    return { note: `${removed} removed` }
  },
}

export const conditionVerbs: Verbs = {
  block: {
    kind: 'setup',
    args: 'PATTERN',
    flags: { method: 'METHOD' },
    run: (step, context) => addRule(context, step),
  },
  mock: {
    kind: 'setup',
    args: 'PATTERN STATUS [BODY]',
    rest: 'code',
    flags: { method: 'METHOD', delay: 'MS', file: 'PATH' },
    check: ({ args }) => !/^[2-5]\d\d$/.test(args[1]!) && 'STATUS is a number from 200 to 599.',
    run(step, context) {
      const file = flag(step, 'file')
      const body = file ? new TextDecoder().decode(readFileSync(fileOf(context, file))) : (step.args[2] ?? '')
      return addRule(context, step, { status: Number(step.args[1]), body, delayMs: Number(flag(step, 'delay') ?? 0) })
    },
  },
  unmock: removeRules,
  unblock: removeRules,
  throttle: setting(`${Object.keys(SPEEDS).join('|')}|MS`, (value) => {
    const speed = /^\d{1,5}(?:ms)?$/.test(value) ? ([parseInt(value), 0] as [number, number]) : own(SPEEDS, value)
    return speed && network(false, speed)
  }),
  offline: setting('', () => network(true)),
  online: setting('', () => network(false)),
  viewport: setting('WIDTHxHEIGHT', (value) => {
    const size = /^([1-9]\d{1,3})[x× ]([1-9]\d{1,3})$/i.exec(value)
    return !!size && { screen: { width: Number(size[1]), height: Number(size[2]) } }
  }),
  device: setting(Object.keys(DEVICES).join('|'), (value) => own(DEVICES, value) && { screen: own(DEVICES, value) }),
  scheme: setting('light|dark', (value) => /^(?:light|dark)$/i.test(value) && { scheme: value.toLowerCase() }),
  locale: setting('TAG', (value) => ({ locale: new Intl.Locale(value.replace('_', '-')).baseName })),
  timezone: setting('AREA/CITY', (timeZone) => ({
    timezone: new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone,
  })),
}
