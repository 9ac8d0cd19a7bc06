const BURST_MS = 250
const SHARE_OF_TIME = 0.03

/**
 * A job that is asked for often and costs more as a run grows. It is done at once while that is cheap, and
 * otherwise a little later, so that it never takes more than a small share of the time.
 */
export class Paced {
  #credit = BURST_MS
  #creditedAt = performance.now()
  #timer?: NodeJS.Timeout

  constructor(private readonly job: () => void) {}

  /** Whether a request would be put off. */
  get mustWait(): boolean {
    const now = performance.now()
    this.#credit = Math.min(BURST_MS, this.#credit + (now - this.#creditedAt) * SHARE_OF_TIME)
    this.#creditedAt = now
    return !!this.#timer || this.#credit <= 0
  }

  request(): void {
    if (this.#timer) return
    if (!this.mustWait) this.run()
    else this.#timer = setTimeout(() => this.run(), -this.#credit / SHARE_OF_TIME).unref()
  }

  run(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const start = performance.now()
    this.job()
    this.#credit -= performance.now() - start
  }
}
