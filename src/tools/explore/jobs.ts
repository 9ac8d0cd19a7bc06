import type { Exploration } from '../../explore/exploration.ts'
import type { Service } from '../host.ts'

export interface Job {
  exploration: Exploration
  cancel: AbortController
  done: Promise<void>
  /** Those of the call that waits for it now. */
  progress?(message: string): void
}

/** The exploration that is under way, or whose result no call has collected yet. */
export class Explorations implements Service {
  job?: Job

  get busy(): boolean {
    return !!this.job && !this.job.exploration.endedAt
  }

  status = () => (this.busy ? [`explore ${this.job!.exploration.report.origin} is running`] : [])

  /** Returns the run that it ended. */
  async cancel(): Promise<string[]> {
    const { job, busy } = this
    if (!job || !busy) return []
    job.cancel.abort()
    await job.done.catch(() => {})
    return [job.exploration.runId ?? 'the exploration']
  }

  async close(): Promise<void> {
    await this.cancel()
  }
}
