import { Store } from '../store/store.ts'

/** Something that outlives a call: warm Cypress, live browsers, jobs. */
export interface Service {
  /** True while ending it would cut work short. */
  readonly busy?: boolean
  /** Lines for `project status`. */
  status?(): string[]
  /** Ends all that it started. */
  close(): void | Promise<void>
}

/** How long an unused daemon and a warm Cypress stay. */
export const idleMs = () => 1000 * (Number(process.env.CYSCOPE_IDLE_SECONDS) || 600)

/** Owns a project's services, in the daemon or, without one, in the calling process. */
export class Host {
  readonly store: Store
  readonly #closing = new AbortController()
  /** Fires when the host is told to end. */
  readonly closing = this.#closing.signal
  readonly #chores: (() => void)[] = []
  readonly #services = new Map<unknown, Service>()

  /** `lasting` is false when the host ends with the call, so that preparing for a next one is waste. */
  constructor(
    readonly root: string,
    readonly lasting: boolean,
  ) {
    this.store = new Store(root)
  }

  /** The one service of that class, made on first use. */
  use<S extends Service>(Class: new (host: Host) => S): S {
    return this.#services.getOrInsertComputed(Class, () => new Class(this)) as S
  }

  /** Does the work after the reply has gone, and before the host ends. It may fail without harm. */
  later(work: () => void): void {
    this.#chores.push(work)
    setTimeout(() => this.doChores(), 30).unref()
  }

  doChores(): void {
    for (const chore of this.#chores.splice(0)) {
      try {
        chore()
      } catch {
        // What it would have kept is worked out again when it is needed.
      }
    }
  }

  get busy(): boolean {
    return [...this.#services.values()].some((service) => service.busy)
  }

  status(): string[] {
    return [...this.#services.values()].flatMap((service) => service.status?.() ?? [])
  }

  async close(): Promise<void> {
    this.#closing.abort()
    const services = [...this.#services.values()]
    this.#services.clear()
    await Promise.allSettled(services.map(async (service) => service.close()))
    this.doChores()
  }
}
