import type { Protocol } from 'devtools-protocol'
import type { FrameInfo, Role, RoleOf } from './frame-role.ts'
import { optional, type CdpSession } from './session.ts'

/** Visits the frames that a target has now, each before those inside it. */
export async function forEachFrame(session: CdpSession, visit: (frame: Protocol.Page.Frame) => void): Promise<void> {
  function descend({ frame, childFrames }: Protocol.Page.FrameTree) {
    visit(frame)
    childFrames?.forEach(descend)
  }
  const answer = await optional(session.send('Page.getFrameTree'))
  if (answer) descend(answer.frameTree)
}

/** A target's frames, and which of them each JavaScript context belongs to. */
export class Frames {
  readonly #frames = new Map<string, FrameInfo>()
  readonly #frameOfContext = new Map<number, string | undefined>()
  readonly #roleOf: RoleOf

  constructor(on: CdpSession['on'], roleOf: RoleOf = () => 'app') {
    this.#roleOf = roleOf
    on('Page.frameAttached', ({ frameId: id, parentFrameId: parentId }) =>
      this.#frames.getOrInsert(id, { id, parentId, name: '', url: '' }),
    )
    on('Page.frameNavigated', ({ frame }) => this.#set(frame))
    on('Page.frameDetached', ({ frameId }) => this.#frames.delete(frameId))
    on('Runtime.executionContextCreated', ({ context }) =>
      this.#frameOfContext.set(context.id, context.auxData?.frameId),
    )
    // The id is deprecated, but Chromium 106 sends no other.
    on('Runtime.executionContextDestroyed', ({ executionContextId }) => this.#frameOfContext.delete(executionContextId))
    on('Runtime.executionContextsCleared', () => this.#frameOfContext.clear())
  }

  /** Learns the frames that are there already. A worker or a Node process has none. */
  async load(session: CdpSession): Promise<void> {
    void optional(session.send('Page.enable'))
    await forEachFrame(session, (frame) => this.#set(frame))
  }

  #set({ id, parentId, name = '', url, urlFragment = '' }: Protocol.Page.Frame) {
    // A page can rename its frame through `window.name`, but the first name tells its role.
    this.#frames.set(id, { id, parentId, name: this.#frames.get(id)?.name || name, url: url + urlFragment })
  }

  all(): FrameInfo[] {
    return [...this.#frames.values()]
  }

  get(frameId: string): FrameInfo | undefined {
    return this.#frames.get(frameId)
  }

  ofContext(contextId: number | undefined): string | undefined {
    return this.#frameOfContext.get(contextId!)
  }

  /** What has no frame, such as a worker, is the app's. */
  role(frameId: string | undefined): Role {
    const frame = this.#frames.get(frameId!)
    return frame ? this.#roleOf(frame) : 'app'
  }

  /** Whether it is the app's main frame, which under a test runner is not the top one. */
  isMain({ id, parentId }: FrameInfo): boolean {
    return this.role(id) === 'app' && (!parentId || this.role(parentId) !== 'app')
  }
}
