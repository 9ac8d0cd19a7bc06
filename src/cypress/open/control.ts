export const WINDOW_KEY = 'cyscope.window'

export interface QueuedCommand {
  name: string
  /** Its first argument, when that is text that may be shown. */
  arg?: string
  state: 'done' | 'running' | 'queued'
}

export interface WindowState {
  /** The spec on show. Absent in the list of specs. */
  spec?: string
  test?: string[]
  queue: QueuedCommand[]
  pinned?: { testId: string; logId: string; text: string }
}

/** What `window.page.ts` offers in the window of `cypress open`. A text that it gives back says what is wrong. */
export interface WindowControl {
  state(): WindowState
  /** Has the next run compiled anew, since Cypress's watcher may not yet have seen a save. */
  forgetBundles(supportFile: string | null): void
  choose(spec: string): void
  restart(): string | undefined
  forgetSessions(): Promise<void>
  expand(testId: string): Promise<string | undefined>
  pin(testId: string, logId: string): Promise<string | undefined>
  unpin(): void
  appBox(): { x: number; y: number; width: number; height: number } | undefined
}
