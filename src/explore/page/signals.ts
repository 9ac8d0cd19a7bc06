import { focusedElement } from '../../recorder/dom/layout.ts'
import { isLocalHost } from '../urls.ts'
import type { Clock } from './clock.ts'
import { spy } from './spy.ts'

const MAX_RESTLESS = 5
const CHANGES = { subtree: true, childList: true, attributes: true, characterData: true }
const EVENTS = {
  invalid: 'the browser refused the form',
  reset: 'reset the form',
  toggle: 'changed the page',
}

/** A component library draws a ripple on any button, also on one that does nothing. */
const isRipple = (node: Node) => !!(node instanceof Element ? node : node.parentElement)?.closest('[class*=ripple i]')
const isDecoration = ({ target, addedNodes }: MutationRecord) =>
  (isRipple(target) && !(target as Element).matches?.('button,a')) ||
  (addedNodes.length > 0 && [...addedNodes].every(isRipple))

/** Undefined for a container, which may also hold what a click changes. */
function leafSelector(node: Node): string | undefined {
  const element = node instanceof Element ? node : node.parentElement
  if (!element || element.childElementCount > 0) return undefined
  const [id, name] = [element.getAttribute('id'), element.classList[0]]
  return id ? `#${CSS.escape(id)}` : CSS.escape(element.localName) + (name ? `.${CSS.escape(name)}` : '')
}

function stored(): string {
  try {
    return JSON.stringify([localStorage, sessionStorage, document.cookie])
  } catch {
    return ''
  }
}

const fieldValues = () =>
  JSON.stringify(
    [...document.querySelectorAll<HTMLInputElement>('input,select,textarea')].map((each) => [each.value, each.checked]),
  )

/** Notices all that a control can do without a request, so that only one that does nothing is called dead. */
export class Signals {
  /** The elements that have changed by themselves, such as a clock. */
  readonly restless = new Set<string>()
  /** Those that have changed once soon after a tick, as an action's answer may by chance. */
  readonly #suspected = new Set<string>()
  readonly #seen = new Set<string>()
  #before?: { stored: string; values: string }
  #clicked?: EventTarget[]

  constructor(readonly clock: Clock) {}

  #note = (signal: string) => () => void (this.clock.isBackground || this.#seen.add(signal))

  #noteRestless(records: MutationRecord[]): void {
    for (const selector of new Set(records.flatMap(({ target }) => leafSelector(target) ?? []))) {
      const isSure = this.clock.hasJustTicked || this.#suspected.has(selector)
      if (this.restless.size < MAX_RESTLESS) (isSure ? this.restless : this.#suspected).add(selector)
    }
  }

  install(holdsSockets: boolean): void {
    const note = this.#note
    const observer = new MutationObserver((records) => {
      if (!records.every(isDecoration)) note('changed the page')()
      if (this.clock.isBackground) this.#noteRestless(records)
    })
    observer.observe(document, CHANGES)
    Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
      apply(original, self, args) {
        const root = Reflect.apply(original, self, args)
        observer.observe(root, CHANGES)
        return root
      },
    })
    for (const [type, signal] of Object.entries(EVENTS)) addEventListener(type, note(signal), true)
    addEventListener('pointerdown', (event) => (this.#clicked = event.composedPath()), true)

    const calls: [owner: object | undefined, names: string, signal: string][] = [
      [window, 'scroll scrollTo scrollBy', 'scrolled'],
      [Element.prototype, 'scroll scrollTo scrollBy scrollIntoView', 'scrolled'],
      [Element.prototype, 'animate requestFullscreen', 'changed the page'],
      [HTMLElement.prototype, 'focus', 'moved the focus'],
      [HTMLElement.prototype, 'click', 'opened a file or chooser'],
      [HTMLElement.prototype, 'showPopover hidePopover togglePopover', 'changed the page'],
      [HTMLInputElement.prototype, 'select setSelectionRange showPicker', 'moved the focus'],
      [HTMLFormElement.prototype, 'reset', 'reset the form'],
      [Selection.prototype, 'addRange selectAllChildren', 'selected text'],
      [HTMLMediaElement.prototype, 'play pause load', 'played or paused'],
      [window.AudioScheduledSourceNode?.prototype, 'start', 'played or paused'],
      [window.speechSynthesis, 'speak cancel', 'played or paused'],
      [CanvasRenderingContext2D.prototype, 'clearRect fillRect drawImage stroke fill putImageData', 'drew'],
      [CSSStyleSheet.prototype, 'insertRule deleteRule replaceSync', 'changed the page'],
      [Storage.prototype, 'setItem removeItem clear', 'stored'],
      [IDBObjectStore.prototype, 'add put delete clear', 'stored'],
      [Document.prototype, 'execCommand', 'copied'],
      [History.prototype, 'pushState replaceState back forward go', 'used the history'],
      [URL, 'createObjectURL', 'opened a file or chooser'],
      [window, 'open print postMessage showOpenFilePicker showSaveFilePicker', 'asked the browser'],
      [navigator, 'share vibrate', 'asked the browser'],
      [navigator.geolocation, 'getCurrentPosition watchPosition', 'asked the browser'],
      [navigator.mediaDevices, 'getUserMedia getDisplayMedia', 'asked the browser'],
      [navigator.clipboard, 'read readText', 'asked the browser'],
      [window.Notification, 'requestPermission', 'asked the browser'],
      [window.Worker?.prototype, 'postMessage', 'sent a message'],
      [BroadcastChannel.prototype, 'postMessage', 'sent a message'],
    ]
    for (const [owner, names, signal] of calls) spy(owner, names, note(signal))
    for (const [owner, names, signal] of [
      [Element.prototype, ['scrollTop', 'scrollLeft'], 'scrolled'],
      [HTMLMediaElement.prototype, ['muted', 'volume', 'currentTime', 'playbackRate'], 'played or paused'],
      [Document.prototype, ['cookie'], 'stored'],
    ] as const) {
      for (const name of names) {
        const descriptor = Object.getOwnPropertyDescriptor(owner, name)!
        spy(descriptor, 'set', note(signal))
        Object.defineProperty(owner, name, descriptor)
      }
    }
    // The clipboard is the user's.
    const copy = async () => note('copied')()
    if (navigator.clipboard) Object.assign(navigator.clipboard, { write: copy, writeText: copy })
    // The protocol cannot hold back a WebSocket's frames.
    WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
      apply: (original, socket: WebSocket, args) => {
        if (holdsSockets && !isLocalHost(new URL(socket.url).hostname)) return void this.#seen.add('held a message')
        note('sent a message')()
        return Reflect.apply(original, socket, args)
      },
    })
  }

  begin(): void {
    this.#seen.clear()
    this.#clicked = undefined
    this.#before = { stored: stored(), values: fieldValues() }
  }

  list(): string[] {
    const focused = focusedElement(document)
    if (this.#before && this.#before.stored !== stored()) this.#seen.add('stored')
    if (this.#before && this.#before.values !== fieldValues()) this.#seen.add('changed a field')
    if (this.#clicked && focused?.matches('input,textarea,select') && !this.#clicked.includes(focused))
      this.#seen.add('moved the focus')
    return [...this.#seen]
  }
}
