/** Lets callers wait for a condition that events make true. */
export class Changes {
  readonly #waiting = new Set<() => void>()

  notify(): void {
    for (const check of this.#waiting) check()
  }

  /** False when `ms` pass first. */
  until(isTrue: () => unknown, ms: number, signal?: AbortSignal): Promise<boolean> {
    if (isTrue()) return Promise.resolve(true)
    signal?.throwIfAborted()
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer)
        this.#waiting.delete(check)
        signal?.removeEventListener('abort', finish)
        resolve(!!isTrue())
      }
      const check = () => isTrue() && finish()
      const timer = setTimeout(finish, ms)
      this.#waiting.add(check)
      signal?.addEventListener('abort', finish)
    })
  }
}
