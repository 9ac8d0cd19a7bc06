import { optional } from '../cdp/session.ts'
import { LAST_ACTION, type Recorder } from '../steps/driver.ts'
import { parseLocator } from '../steps/grammar/locator.ts'
import type { Effects, Outcome, Step } from '../steps/step.ts'
import type { CdpDriver } from './driver.ts'
import { StepHistory } from './history.ts'

const MAX_RESULT = 2000
const MAX_SENT = 4000

/** Writes each step to the trace as a Cypress command is written, so that every reader works on both. */
export class StepRecorder implements Recorder {
  step = 0
  readonly history = new StepHistory()
  #startedAt = 0
  #before?: { url: string; frame: object; loads: number }
  #secretVariable?: string
  /** What each ref of this step stands for in a saved flow. It is asked early, since the action may remove the element. */
  readonly #stable = new Map<string, string>()

  constructor(readonly driver: CdpDriver) {}

  async begin(step: Step, isAction: boolean): Promise<void> {
    const { driver } = this
    this.step++
    this.#startedAt = Date.now()
    this.#secretVariable = this.#before = undefined
    this.#stable.clear()
    for (const target of [...step.args, String(step.flags?.in)]) {
      const node = target.startsWith('@') && driver.mirror.resolve(parseLocator(target)).at?.node
      const selector = node && driver.mirror.selectorOf(node)?.selector
      if (selector) this.#stable.set(target, `css:${selector}`)
    }
    if (!isAction) return
    if (driver.connected().current) {
      const { frame } = driver.channel
      this.#before = { url: frame.url, frame, loads: frame.loads }
      // A page that has crashed or hangs must still let `open` and `reload` through.
      await Promise.all([optional(driver.page('beginAction')), driver.connected().flush()])
    }
    driver.mark(LAST_ACTION)
  }

  keepSecret(value: string, variable: string): void {
    this.driver.log.redactor.learn(value, 'typed')
    this.#secretVariable = variable
  }

  announce({ verb, args, flags, origin }: Step): number {
    const [, file, line] = /^(.*):(\d+)$/.exec(origin ?? '') ?? []
    const source = file ? { file: `.cyscope/flows/${file}`, line: Number(line) } : undefined
    this.driver.log.write({
      type: 'step',
      t: this.#startedAt,
      n: this.step,
      name: verb,
      args: flags ? [...args, flags] : args,
      source,
    })
    return this.step
  }

  async end(outcome: Outcome, original: Step, kind: string): Promise<Effects | undefined> {
    const { driver, step: n } = this
    const { log } = driver
    const { failure, subject, selector, through, value } = outcome
    const isAction = kind === 'action'
    const responds = !failure || !/^the page (?:did not respond|crashed)/.test(failure.message)
    const [page, activity] = await Promise.all([
      responds ? optional(driver.page('endStep', isAction)) : undefined,
      isAction || failure ? driver.activity(LAST_ACTION) : undefined,
    ])
    // A value may hold a cookie or a stored token that nothing else has shown to be a secret.
    const holdsText = typeof value === 'string' || (typeof value === 'object' && value)
    if (page && (failure || holdsText)) await optional(driver.state())
    const result = value === undefined || JSON.stringify(value).length > MAX_RESULT ? undefined : value
    if (failure) {
      const message = [failure.message, ...failure.evidence].join('\n')
      log.write({ type: 'failure', t: Date.now(), step: n, error: { name: 'StepFailure', message } })
    }
    log.write({
      type: 'step-end',
      t: Date.now(),
      n,
      state: failure ? 'failed' : 'passed',
      subject,
      selector,
      through,
      result,
    })
    if (!failure && kind !== 'read')
      this.history.add(original, (target) => this.#stable.get(target) ?? target, this.#secretVariable)
    if (!activity) return undefined

    const before = this.#before
    const frame = page && driver.connected().current && driver.channel.frame
    const loaded = !!frame && (frame !== before?.frame || frame.loads !== before.loads)
    const moved = isAction && frame && (loaded || frame.url !== before?.url)
    const navigation = moved ? { url: frame.url, title: page.title, loaded } : undefined
    const requests = activity.requests.map((request) => ({ ...request, sent: request.sent?.slice(0, MAX_SENT) }))
    const notices = page?.refusal ? [...activity.notices, log.redactor.text(page.refusal)] : activity.notices
    return {
      ...activity,
      requests,
      notices,
      navigation,
      changes: page?.changes ?? { added: [], removed: [], count: 0 },
    }
  }
}
