import type { Protocol } from 'devtools-protocol'
import { optional, type CdpSession } from '../cdp/session.ts'

type Answer = { accept: boolean; text?: string }

/** Answers `alert`, `confirm` and `prompt`, which would else stop the page. */
export class Dialogs {
  #next?: Answer
  /** One that a person opened in a browser of their own, and may want to answer. */
  #open?: { session: CdpSession; event: Protocol.Page.JavascriptDialogOpeningEvent }

  constructor(
    readonly mayAnswer: () => boolean,
    readonly notice: (text: string) => void,
  ) {}

  get isOpen(): boolean {
    return !!this.#open
  }

  watch(session: CdpSession): void {
    session.on('Page.javascriptDialogClosed', () => (this.#open = undefined))
    session.on('Page.javascriptDialogOpening', (event) => {
      if (this.mayAnswer()) void this.#answer(session, event)
      else this.#open = { session, event }
    })
  }

  /** Answers the dialog that is open, or else the next `confirm` or `prompt`. */
  async answer(answer: Answer): Promise<void> {
    this.#next = answer
    if (!this.#open) return
    await this.#answer(this.#open.session, this.#open.event)
    this.#open = this.#next = undefined
  }

  async #answer(session: CdpSession, { type, message, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent) {
    const asks = type === 'confirm' || type === 'prompt'
    const given = asks ? this.#next : { accept: true }
    if (asks) this.#next = undefined
    const advice = given ? '' : ' (to accept, put `dialog accept` first)'
    const outcome = given?.accept ? 'accepted' : `dismissed${advice}`
    this.notice([type, message && JSON.stringify(message), type !== 'alert' && outcome].filter(Boolean).join(' '))
    await optional(
      session.send('Page.handleJavaScriptDialog', {
        accept: !!given?.accept,
        promptText: given?.text ?? defaultPrompt,
      }),
    )
  }
}
