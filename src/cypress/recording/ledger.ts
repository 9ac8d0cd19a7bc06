import type { CdpSession } from '../../cdp/session.ts'
import type { Probes } from '../../cdp/probes/registry.ts'
import type { Plan } from '../../recorder/cypress/messages.ts'
import type { RunWriter } from '../../store/writer.ts'
import type { SpecResult } from '../../trace/run.ts'
import type { ResolvedConfig } from '../config-process/protocol.ts'

/** How long a failed test waits to be read, in a Cypress that must go on whatever happens to cyscope. */
export const PATIENCE_MS = 10_000

/** A test that waits at its failure, with its page as it was. */
export interface HeldTest {
  /** The browser's debug port. */
  port: number
  /** Puts the failure in the record now. Cypress reports it only when the test has gone on. */
  showAsFailed(): void
}

/** What Cypress gives `before:run`. */
export interface RunDetails {
  specs?: { relative: string }[]
  browser?: { name: string; version: string; path: string; family: string }
  cypressVersion?: string
  runUrl?: string
}

export interface LedgerHooks {
  probes?: Probes
  /** The record has changed. */
  onChange?(): void
  /** Throws unless the app can be reached. */
  requireApp?(config: ResolvedConfig): Promise<void>
  /** Called before each spec, with the runner's tab. The result is called after the spec. */
  aroundSpec?(page: CdpSession): Promise<() => Promise<unknown>>
  /** Called at a failure that will not be retried. The test goes on when the promise settles. */
  onFailure?(held: HeldTest): Promise<void>
  /** The project's files that a spec's bundles were made from. */
  onSpecEnd?(spec: SpecResult, imports: string[] | undefined, config: ResolvedConfig): void
}

/** One run, as each Cypress that works on it sees it. */
export class Ledger {
  #tests = 0
  #failures = 0

  constructor(
    readonly root: string,
    readonly writer: RunWriter,
    readonly signal: AbortSignal,
    readonly plan: Plan,
    readonly hooks: LedgerHooks = {},
  ) {}

  nextTestId = () => `t${++this.#tests}`
  nextFailureId = () => `f${++this.#failures}`

  note(text: string): void {
    this.writer.record.notes = [...new Set([...(this.writer.record.notes ?? []), text])]
  }

  learnConfig(config: ResolvedConfig): void {
    this.writer.redactor.learnNamed(config.env)
    this.writer.record.baseUrl ??= config.baseUrl ?? undefined
  }

  learnDetails({ browser, cypressVersion, runUrl }: RunDetails): void {
    Object.assign(this.writer.record, { cypressVersion, browser: browser && `${browser.name} ${browser.version}` })
    this.learnCloudRun(runUrl)
  }

  learnCloudRun(url: string | undefined): void {
    if (url) this.writer.record.cloud = { url, number: Number(/\/runs\/(\d+)(?:[/?#]|$)/.exec(url)?.[1]) || undefined }
  }

  changed(): void {
    this.writer.save()
    this.hooks.onChange?.()
  }
}
