export const CONTROL_KEY = 'cyscope.control'

/** What `runner.page.ts` offers in the runner page. */
export interface RunnerControl {
  check(): boolean
  /**
   * Starts the plan's spec, with bundles that the server has to ask for anew. Gives the origin that the spec opens
   * by visiting, if it does. `isAway` stops the spec there unless that origin is the runner's.
   */
  start(supportFile: string | null, isAway: boolean): Promise<string | null>
  /** Opens the plan's spec as far as its frames, and holds it before any of its code is asked for. */
  prepare(supportFile: string | null): Promise<void>
  /** As `start`, for the spec that `prepare` holds. */
  resume(isAway: boolean): Promise<string | null>
  /** Clears the storage of the origins that the last test visited. */
  clearOtherOrigins(): Promise<void>
  /** Takes away what a spec left in the page and the browser. False when the page needs a reload too. */
  clean(allSessions: boolean): Promise<boolean>
  /** Sends a command on Cypress's own CDP connection. */
  sendCdp(command: string, params: object): Promise<unknown>
}
