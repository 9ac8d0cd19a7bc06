import type { CdpConnection } from '../../cdp/connection.ts'

/** A connection to a browser or an Electron app, however it came about. */
export interface Link {
  browser: CdpConnection
  /** Electron's main process. */
  main?: CdpConnection
  /** Lets a main process that waits at its first line go on. */
  resume?(): Promise<void>
  /** Set when cyscope started it. */
  pid?: number
  /** False for a person's own browser, whose other tabs are none of our business. */
  isOneApp: boolean
  /** Such as `launched chromium`. */
  description: string
  /** Saves what must outlive a crash, after each call. */
  checkpoint?(): Promise<void>
  /** Ends it if cyscope started it, and else only disconnects. */
  close(): Promise<void>
}
