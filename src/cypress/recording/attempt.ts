import type { PageMessage } from '../../recorder/cypress/messages.ts'
import type { TraceWriter } from '../../store/writer.ts'
import type { SourceLocation, TestError } from '../../trace/events.ts'
import type { PageState } from '../../trace/page.ts'
import type { Attempt } from '../../trace/run.ts'

type Message<Type> = Extract<PageMessage, { type: Type }>

/** Writes what the page says of one attempt to its trace, in order, with the steps numbered. */
export class AttemptRecorder {
  readonly result: Attempt
  readonly startedAt = Date.now()
  /** Mapping a step to its source takes a turn, and later events wait behind it. */
  written: Promise<unknown> = Promise.resolve()
  /** Where the step that is running, or ran last, was called. */
  lastSource?: SourceLocation
  readonly #numbers = new Map<string, number>()
  #lastStarted = 0
  #lastEnded = 0
  #failedStep?: number
  #state?: Message<'state'>

  constructor(
    readonly trace: TraceWriter,
    private readonly locate: (stack?: string) => Promise<SourceLocation | undefined>,
  ) {
    this.result = { state: 'pending', durationMs: 0, trace: trace.id }
  }

  #then(write: () => unknown): void {
    this.written = this.written.then(write).catch(() => {})
  }

  add(message: Message<'step' | 'step-end' | 'dom' | 'state' | 'note' | 'route' | 'route-hit'>): void {
    const { trace } = this
    if (message.type === 'step') {
      const { key, stack, ...step } = message
      const n = ++this.#lastStarted
      this.#numbers.set(key, n)
      this.#failedStep = undefined
      this.#then(async () => {
        const source = await this.locate(stack).catch(() => undefined)
        this.lastSource = source ?? this.lastSource
        trace.write({ ...step, n, source })
      })
    } else if (message.type === 'step-end') {
      const { key, log: _, ...end } = message
      const n = this.#numbers.get(key)
      if (!n) return
      // `cy.origin` and `cy.session` end after the steps inside them.
      this.#lastEnded = Math.max(this.#lastEnded, n)
      if (end.state === 'failed') this.#failedStep ??= n
      this.#then(() => trace.write({ ...end, n }))
    } else if (message.type === 'dom') {
      const step = this.#lastEnded
      this.#then(() => trace.write({ ...message, step }))
    } else if (message.type === 'state') this.#state = message
    else this.#then(() => trace.write(message))
  }

  /** `outside` is the state that only the browser can tell. */
  fail(t: number, error: TestError, outside: Promise<Partial<PageState> | undefined>): Promise<unknown> {
    const [step, state] = [this.#lastEnded, this.#state]
    const failed = this.#failedStep ?? (this.#lastStarted > step ? this.#lastStarted : undefined)
    this.#state = undefined
    this.#then(async () => {
      const more = await outside
      if (state || more) this.trace.write({ type: 'state', t, ...state, ...more, step })
      this.trace.write({ type: 'failure', t, step: failed, error })
    })
    return this.written
  }

  end(t: number): void {
    this.#then(() => this.trace.write({ type: 'end', t, state: this.result.state }))
  }
}
