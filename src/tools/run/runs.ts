import { Runner } from '../../cypress/runner.ts'
import type { RunWriter } from '../../store/writer.ts'
import { idleMs, type Service } from '../host.ts'
import type { RunArgs } from './launches.ts'
import type { Pause } from './pause.ts'

export interface Job {
  writer: RunWriter
  cancel: AbortController
  pause?: Pause
  /** Rejects when it could not run. */
  done: Promise<void>
}

/** A project's runs, one after another, and the Cypress that stays warm between them. */
export class Runs implements Service {
  readonly runner = new Runner()
  /** The stored copy is redacted, and so may not be fit to repeat. */
  lastCall?: { args: RunArgs; cwd: string }
  readonly #jobs = new Set<Job>()
  #queue: Promise<unknown> = Promise.resolve()
  #idle?: NodeJS.Timeout

  get busy(): boolean {
    return this.#jobs.size > 0
  }

  /** The run that a new one would wait for. */
  get ahead(): string | undefined {
    return [...this.#jobs].at(-1)?.writer.record.runId
  }

  add(writer: RunWriter, pause: Pause | undefined, work: (cancel: AbortController) => Promise<void>): Job {
    clearTimeout(this.#idle)
    for (const earlier of this.#jobs) earlier.pause?.release()
    const cancel = new AbortController()
    const cancelled = new Promise((resolve) => cancel.signal.addEventListener('abort', resolve))
    const done = Promise.race([this.#queue, cancelled])
      .then(() => work(cancel))
      .finally(() => {
        this.#jobs.delete(job)
        pause?.release()
        // Cypress's debug port has no token, so it does not stay open for longer than it is of use.
        if (!this.busy) this.#idle = setTimeout(() => void this.runner.close(), idleMs()).unref()
      })
    const job = { writer, cancel, pause, done }
    this.#jobs.add(job)
    this.#queue = Promise.allSettled([this.#queue, done]).then(() => {})
    return job
  }

  /** Returns the runs that it ended. */
  async cancel(): Promise<string[]> {
    const jobs = [...this.#jobs]
    for (const { cancel } of jobs) cancel.abort('cancelled')
    await Promise.allSettled(jobs.map(({ done }) => done))
    return jobs.map(({ writer }) => writer.record.runId)
  }

  status(): string[] {
    return [
      ...[...this.#jobs].map(
        ({ writer, pause }, index) =>
          `run    ${writer.record.runId} is ${index ? 'queued' : pause?.isHolding ? 'paused' : 'running'}`,
      ),
      ...this.runner.warm.map(({ launch, details, process, specsRun, heldSpec }) =>
        [
          `warm   Cypress ${details?.cypressVersion ?? 'starting'}`,
          launch.testingType,
          details?.browser?.name,
          `${specsRun} specs run`,
          heldSpec && `ready for ${heldSpec}`,
          `pid ${process.pid}`,
        ]
          .filter(Boolean)
          .join(', '),
      ),
    ]
  }

  async close(): Promise<void> {
    await Promise.all([this.cancel(), this.runner.close()])
    clearTimeout(this.#idle)
  }
}
