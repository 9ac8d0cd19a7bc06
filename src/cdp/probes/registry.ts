import type { TraceWriter } from '../../store/writer.ts'
import type { RoleOf } from '../frames.ts'
import type { CdpSession } from '../session.ts'

export interface AttachOptions {
  sink(): TraceWriter | undefined
  /** Names the target in lists, such as `cypress` or a live session's name. */
  name: string
  roleOf?: RoleOf
}

/** Holds a project's probes, and arms them on each target that a source attaches. */
export class Probes {
  readonly #targets = new Map<CdpSession, AttachOptions>()

  constructor(readonly host: { root: string }) {}

  /** Call it after `capture` for each page. It returns what detaches. */
  async attach(session: CdpSession, options: AttachOptions): Promise<() => void> {
    this.#targets.set(session, options)
    return () => void this.#targets.delete(session)
  }

  close(): void {
    this.#targets.clear()
  }
}
