import type { CdpSession } from '../../cdp/session.ts'
import type { PageMessage } from '../../recorder/cypress/messages.ts'
import type { RunRecord, TestResult } from '../../trace/run.ts'
import type { RunnerBrowser } from '../browser.ts'
import type { Ledger } from '../recording/ledger.ts'
import { Places } from '../recording/places.ts'
import { SpecRecorder } from '../recording/spec.ts'
import { finishInTrouble, type Trouble } from '../trouble.ts'

/** One run of a spec in the window, and what ties its tests and steps to the command log. */
export class OpenRun {
  readonly recorder: SpecRecorder
  /** Set once it takes no more messages. */
  ending?: Promise<void>
  readonly #testIds = new Set<string>()
  /** By trace, each step's entry in the command log. */
  readonly #steps = new Map<string, Map<string, string | undefined>>()

  constructor(
    readonly ledger: Ledger,
    readonly spec: string,
    private readonly browser: RunnerBrowser,
  ) {
    this.recorder = new SpecRecorder(ledger, spec, new Places(ledger.root), () => browser)
  }

  get record(): RunRecord {
    return this.ledger.writer.record
  }

  receive(message: PageMessage, page: CdpSession): void {
    this.recorder.receive(message, page)
    const trace = this.recorder.trace?.id
    if (message.type === 'tests') for (const { id } of message.tests) this.#testIds.add(id)
    if (message.type === 'attempt' && trace) this.#steps.set(trace, new Map())
    const steps = this.#steps.get(trace!)
    if (message.type === 'step') steps?.set(message.key, undefined)
    if (message.type === 'step-end' && steps?.has(message.key)) steps.set(message.key, message.log)
  }

  /** The runner's id of a test of this run. */
  runnerIdOf = ({ id }: TestResult) =>
    [...this.#testIds][this.recorder.result.tests.findIndex((each) => each.id === id)]

  testOf = (runnerId: string) => this.recorder.result.tests[[...this.#testIds].indexOf(runnerId)]

  /** Step 1 comes first. A step without an entry in the command log is undefined. */
  logsOf = (trace?: string) => [...(this.#steps.get(trace!)?.values() ?? [])]

  end(state: 'finished' | 'cancelled', trouble?: Trouble): Promise<void> {
    return (this.ending ??= (async () => {
      if (state === 'finished' && !trouble) await this.browser.settle()
      await (trouble ? finishInTrouble(this.recorder, trouble) : this.recorder.finish())
      this.ledger.writer.finish(state)
    })())
  }
}
