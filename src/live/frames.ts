import type { Protocol } from 'devtools-protocol'
import type { FrameInfo } from '../cdp/frame-role.ts'
import { forEachFrame } from '../cdp/frames.ts'
import { optional, type CdpSession } from '../cdp/session.ts'
import type { Changes } from './changes.ts'

export interface Frame extends FrameInfo {
  /** The target that runs it: its tab, or for a frame of another site a target of its own. */
  session: CdpSession
  contextId?: number
  /** Counts its documents. */
  loads: number
  /** Counts its navigations within a document. */
  moves: number
  /** The time until which a navigation that was asked for is expected to begin. */
  expectedUntil: number
  loading: boolean
  /** Its document has not reached DOMContentLoaded. */
  parsing: boolean
}

const EXPECT_NAVIGATION_MS = 500
const UNVISITED = { name: '', url: '', loads: 0, moves: 0, expectedUntil: 0, loading: false, parsing: false }

/** A tab's frames across its targets, with where each is in loading. */
export class TabFrames {
  readonly #frames = new Map<string, Frame>()

  constructor(readonly changes: Changes) {}

  all(): Frame[] {
    return [...this.#frames.values()]
  }

  /** The frame with that id, made if it is new. */
  of(id: string, session: CdpSession): Frame {
    return this.#frames.getOrInsertComputed(id, () => ({ id, session, ...UNVISITED }))
  }

  /** Call it before the target's domains are enabled, or its contexts are missed. */
  async watch(session: CdpSession): Promise<void> {
    const { on } = session
    const set = (id: string, values: Partial<Frame>) => {
      Object.assign(this.of(id, session), values)
      this.changes.notify()
    }
    const place = ({ id, parentId, name = '', url, urlFragment = '', unreachableUrl }: Protocol.Page.Frame) =>
      set(id, { parentId, name, url: unreachableUrl ?? url + urlFragment, session })
    on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
      if (auxData?.isDefault) set(auxData.frameId, { contextId: id, session })
    })
    on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition === 'currentTab') set(frameId, { expectedUntil: Date.now() + EXPECT_NAVIGATION_MS })
    })
    on('Page.frameStartedLoading', ({ frameId }) => set(frameId, { loading: true, expectedUntil: 0 }))
    on('Page.frameStoppedLoading', ({ frameId }) => set(frameId, { loading: false, parsing: false }))
    on('Page.frameNavigated', ({ frame, type }) => {
      Object.assign(this.of(frame.id, session), {
        loads: this.of(frame.id, session).loads + 1,
        parsing: type === 'Navigation',
        expectedUntil: 0,
      })
      if (!frame.parentId) for (const { id } of this.all()) if (id !== frame.id) this.#frames.delete(id)
      place(frame)
    })
    on('Page.navigatedWithinDocument', ({ frameId, url }) =>
      set(frameId, { url, moves: this.of(frameId, session).moves + 1, expectedUntil: 0 }),
    )
    on('Page.lifecycleEvent', ({ frameId, name }) => name === 'DOMContentLoaded' && set(frameId, { parsing: false }))
    on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#frames.delete(frameId))

    void optional(session.send('Page.enable'))
    void optional(session.send('Page.setLifecycleEventsEnabled', { enabled: true }))
    await forEachFrame(session, place)
  }
}
