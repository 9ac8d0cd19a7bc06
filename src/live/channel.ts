import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { optional } from '../cdp/session.ts'
import { builtFile } from '../platform/paths.ts'
import { AGENT_KEY, type AgentAnswer, type PageApi } from '../recorder/live/api.ts'
import { StepFailure } from '../steps/step.ts'
import type { Frame } from './frames.ts'
import type { Targets } from './targets.ts'

const ANSWER_MS = 15_000
const RETRIES = 100
const OWN_GLOBALS = 'Map, Set, WeakMap, WeakSet, Event, Promise, Proxy, Reflect, JSON, MessageChannel, AbortSignal'
const AGENT = `window[Symbol.for('${AGENT_KEY}')]`

let script: string | undefined

/** Only a script that comes before the app's own `watchesTimers` for good. */
export function agentSource(watchesTimers: boolean): string {
  script ??= readFileSync(builtFile('live.page.js'), 'utf8')
  // Apps declare their own `Map` or `Event`, so the script keeps the browser's.
  return `(({ ${OWN_GLOBALS} }) => {${script}\n})(window);${watchesTimers ? `${AGENT}.watchTimers()` : ''}`
}

/** The document was replaced, or its tab closed, while a call was on its way. */
export const isDocumentGone = (error: unknown) =>
  /context|navigated or closed|target detached|Promise was collected|Session with given id/i.test(String(error)) &&
  !(error instanceof StepFailure)

/** Calls into the current frame, whatever document it holds by now. */
export class PageChannel {
  /** That of the call in progress. */
  signal?: AbortSignal

  constructor(readonly targets: () => Targets) {}

  get frame(): Frame {
    return this.targets().frame()
  }

  /** Waits for the page's answer, but not for one that will never come. */
  async wait<T>(answer: Promise<T>): Promise<T> {
    const targets = this.targets()
    const tab = targets.current
    let done = false
    const finish = () => ((done = true), targets.changes.notify())
    answer.then(finish, finish)
    await targets.changes.until(() => done || tab?.crashed || targets.dialogs.isOpen, ANSWER_MS, this.signal)
    if (done) return answer
    this.signal?.throwIfAborted()
    if (tab?.crashed) throw new StepFailure('the page crashed. `reload` or `open` brings it back')
    if (targets.dialogs.isOpen)
      throw new StepFailure('a dialog is open. Answer it with `dialog accept` or `dialog dismiss`')
    // The browser holds back calls to a page whose next document is awaited.
    if (tab && this.frame.loading && !this.frame.parsing)
      throw new StepFailure(`the page did not respond: its server has not answered in ${ANSWER_MS / 1000} s`)
    const stops = targets.link.pid && tab
    if (stops) void optional(tab.session.send('Runtime.terminateExecution'))
    throw new StepFailure(
      `the page did not respond for ${ANSWER_MS / 1000} s${stops ? ', so its running script was stopped' : '. It may be in a loop, or paused in DevTools'}`,
    )
  }

  async #evaluate(expression: string, returnByValue = true) {
    const { session, contextId, parentId } = this.frame
    // The top frame is reached without an id, so also while it changes documents.
    if (parentId && !contextId) throw new Error('The frame has no context yet.')
    const request = {
      expression,
      contextId: parentId ? contextId : undefined,
      returnByValue,
      awaitPromise: true,
      silent: true,
    }
    const { result, exceptionDetails } = await this.wait(session.send('Runtime.evaluate', request))
    if (exceptionDetails)
      throw new StepFailure(
        `the page refused: ${exceptionDetails.exception?.description?.split('\n')[0] ?? exceptionDetails.text}`,
      )
    return result
  }

  async call(hostHas: string, method: keyof PageApi, args: unknown[]): Promise<AgentAnswer> {
    const call = `${AGENT}?.call(...${JSON.stringify([hostHas, method, args])})`
    for (let attempt = 0; ; attempt++) {
      try {
        const { value } = await this.#evaluate(call)
        return JSON.parse(value ?? (await this.#evaluate(`${agentSource(false)};${call}`)).value)
      } catch (error) {
        if (!isDocumentGone(error) || attempt === RETRIES) throw error
        await sleep(attempt && 20, undefined, { signal: this.signal })
      }
    }
  }

  /** The protocol's handle on the element that was found last. */
  async targetId(): Promise<string> {
    const { objectId } = await this.#evaluate(`${AGENT}?.target()`, false)
    if (!objectId) throw new StepFailure('the page was replaced during the step')
    return objectId
  }
}
