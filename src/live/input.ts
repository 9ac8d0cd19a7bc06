import type { Protocol } from 'devtools-protocol'
import { optional, within, type CdpSession } from '../cdp/session.ts'
import type { Found } from '../recorder/live/api.ts'
import type { Input, Point } from '../steps/driver.ts'
import type { Key, Keystroke } from '../steps/keys.ts'
import { StepFailure } from '../steps/step.ts'
import type { PageChannel } from './channel.ts'

const MODIFIER_BITS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 }
/** On macOS the menu bar, not the page, carries out these shortcuts. */
const MAC_COMMANDS: Record<string, string> = { a: 'selectAll', c: 'copy', v: 'paste', x: 'cut', z: 'undo' }
const DRAG_MOVES = 5
const CHOOSER_MS = 3000

type MouseEvent = Protocol.Input.DispatchMouseEventRequest

export class CdpInput implements Input {
  constructor(
    readonly channel: PageChannel,
    readonly missed: () => Promise<boolean>,
  ) {}

  get #session(): CdpSession {
    return this.channel.frame.session
  }

  /** All are sent at once: waiting for a move's answer would cost a frame. A click may close its own tab. */
  async #mouse(...events: MouseEvent[]): Promise<void> {
    await this.channel.wait(
      Promise.all(events.map((event) => optional(this.#session.send('Input.dispatchMouseEvent', event)))),
    )
  }

  async pointOf({ point }: Found): Promise<Point> {
    const { x, y, across, down, inTopFrame } = point!
    if (inTopFrame) return { x, y }
    // A frame may be moved and scaled, as the app's is in Cypress.
    const objectId = await this.channel.targetId()
    const { model } = await this.channel.wait(this.#session.send('DOM.getBoxModel', { objectId }))
    const [left = 0, top = 0, , , right = 0, bottom = 0] = model.border
    return { x: left + (right - left) * across, y: top + (bottom - top) * down }
  }

  move(to: Point): Promise<void> {
    return this.#mouse({ type: 'mouseMoved', ...to })
  }

  async click(at: Point, { button, count }: { button: 'left' | 'right'; count: number }): Promise<boolean> {
    const { frame } = this.channel
    const clicks = Array.from({ length: count }, (_, index): MouseEvent[] => [
      { type: 'mousePressed', ...at, button, buttons: button === 'left' ? 1 : 2, clickCount: index + 1 },
      { type: 'mouseReleased', ...at, button, clickCount: index + 1 },
    ])
    await this.#mouse({ type: 'mouseMoved', ...at }, ...clicks.flat())
    // A page that is being left, or that opened another, has had its click.
    const isLeft =
      this.channel.targets().current?.frames.all().includes(frame) !== true || frame.expectedUntil > Date.now()
    return isLeft || !(await this.missed().catch(() => false))
  }

  async drag(from: Point, findEnd: () => Promise<Point>): Promise<void> {
    const session = this.#session
    const held = { button: 'left', buttons: 1 } as const
    // A drag of HTML's own kind would be handed to the operating system.
    let data: Protocol.Input.DragData | undefined
    const stop = session.on('Input.dragIntercepted', (event) => (data = event.data))
    await session.send('Input.setInterceptDrags', { enabled: true })
    let at = from
    try {
      await this.#mouse({ type: 'mouseMoved', ...from }, { type: 'mousePressed', ...from, ...held, clickCount: 1 })
      await this.#mouse({ type: 'mouseMoved', x: from.x + 8, y: from.y + 8, ...held })
      const to = await findEnd()
      for (let move = 1; move <= DRAG_MOVES; move++) {
        at = { x: from.x + ((to.x - from.x) * move) / DRAG_MOVES, y: from.y + ((to.y - from.y) * move) / DRAG_MOVES }
        await this.#mouse({ type: 'mouseMoved', ...at, ...held })
      }
      for (const type of data ? (['dragEnter', 'dragOver', 'drop'] as const) : []) {
        await this.channel.wait(session.send('Input.dispatchDragEvent', { type, ...to, data: data! }))
      }
    } finally {
      stop()
      await this.#mouse({ type: 'mouseReleased', ...at, button: 'left', clickCount: 1 })
      await optional(session.send('Input.setInterceptDrags', { enabled: false }))
    }
  }

  async press({ held, ...pressed }: Keystroke): Promise<void> {
    const keys = [...held, pressed]
    const event = (isDown: boolean, { key, code, keyCode, text }: Key, index: number) => {
      const modifiers = keys
        .slice(0, index + Number(isDown))
        .reduce((bits, each) => bits | (MODIFIER_BITS[each.key] ?? 0), 0)
      const command = isDown && process.platform === 'darwin' && modifiers === MODIFIER_BITS.Meta && MAC_COMMANDS[key]
      return optional(
        this.#session.send('Input.dispatchKeyEvent', {
          type: isDown ? (text ? 'keyDown' : 'rawKeyDown') : 'keyUp',
          key,
          code,
          modifiers,
          windowsVirtualKeyCode: keyCode,
          text: isDown ? text : undefined,
          commands: command ? [command] : undefined,
        }),
      )
    }
    const downs = keys.map((key, index) => event(true, key, index))
    const ups = [...keys.entries()].reverse().map(([index, key]) => event(false, key, index))
    await this.channel.wait(Promise.all([...downs, ...ups]))
  }

  async insertText(text: string): Promise<void> {
    await this.channel.wait(this.#session.send('Input.insertText', { text }))
  }

  async setFiles(files: string[], open?: () => Promise<unknown>): Promise<void> {
    const session = this.#session
    const give = (input: { objectId?: string; backendNodeId?: number }) =>
      this.channel.wait(session.send('DOM.setFileInputFiles', { files, ...input }))
    if (!open) return give({ objectId: await this.channel.targetId() })
    const chooser = Promise.withResolvers<Protocol.Page.FileChooserOpenedEvent>()
    const stop = session.on('Page.fileChooserOpened', chooser.resolve)
    await session.send('Page.setInterceptFileChooserDialog', { enabled: true })
    try {
      await open()
      const opened = await within(CHOOSER_MS, chooser.promise)
      if (!opened) throw new StepFailure('it is no file input, and a click on it opened no file chooser')
      await give({ backendNodeId: opened.backendNodeId })
    } finally {
      stop()
      await optional(session.send('Page.setInterceptFileChooserDialog', { enabled: false }))
    }
  }
}
