import type { Json } from '../../trace/events.ts'
import type { DomCapture, PageState, Subject } from '../../trace/page.ts'

/** The agent is `window[Symbol.for(AGENT_KEY)]`, where no app looks. */
export const AGENT_KEY = 'cyscope.live'

export interface Locator {
  /** The number of `@e5`, and the element that the host gave it to. */
  ref?: number
  at?: { documentId: string; node: number }
  role?: string
  name?: string
  css?: string
  /** Which of several matches, from 1. */
  nth?: number
  within?: Locator
}

/** What a step will do with its element. That narrows the candidates, and says when the element is ready. */
export type Need = 'any' | 'visible' | 'hover' | 'click' | 'edit' | 'select' | 'check' | 'file' | 'value'

export interface Miss {
  problem: string
  /** A line that starts with `@n` and a node's id is about that element. The host makes a ref of it. */
  evidence?: string[]
  /** The element that matched but was not ready. */
  subject?: Subject
  /** Waiting will not help. */
  final?: boolean
}

export interface Found {
  subject: Subject
  /** Where to point, in the element's frame, and as a share of its width and height. */
  point?: { x: number; y: number; across: number; down: number; inTopFrame: boolean }
  secret: boolean
  checked: boolean
  isFileInput: boolean
  /** A field's value. */
  value?: string
}

export interface Status {
  url: string
  title: string
  readyState: string
  blank: boolean
  focus?: string
  /** The text of a dev server's error overlay. */
  overlay?: string
}

export interface StepEnd {
  url: string
  title: string
  changes?: { added: string[]; removed: string[]; count: number }
  /** Why the browser did not send a form. */
  refusal?: string
}

/** What the script in the page offers. The methods after `find` work on the element that it found last. */
export interface PageApi {
  /** `explain` adds near misses, which cost time. */
  find(locator: Locator, need: Need, explain: boolean): Found | Miss
  /** Whether the click after `find` was held back, since it would have reached another element. */
  clickMissed(): boolean
  focus(): void
  /** Null when it has left the page. */
  isChecked(): boolean | null
  /** Selects the field's text, or sets a value that cannot be typed, such as a date. */
  startFill(value: string): { type: boolean } | Miss
  selectOptions(wanted: string[]): { chosen: string[] } | Miss
  scrollIntoView(): void
  /** Scrolls the page, or the element when `inTarget`, to an end or by some pixels. */
  scroll(to: 'top' | 'bottom' | number, inTarget: boolean): void
  /** How many visible elements match. */
  count(locator: Locator): number | Miss
  /** Whether the page, or the element when `inTarget`, shows the text. `explain` adds the lines most like it. */
  shows(text: string, inTarget: boolean, explain: boolean): { shown: boolean; near: string[] }
  focusIsSecret(): boolean
  status(): Status
  /** Starts to follow the timers that an action sets, and notes what is on screen before it. */
  beginAction(): void
  /** Lets the page work off its tasks, or a frame. Gives the milliseconds until the action's last short timer. */
  pending(frame: boolean): Promise<number>
  endStep(wasAction: boolean): StepEnd
  state(): PageState
  readRecords(database: string, store: string, limit: number): Promise<{ key: Json; value: Json }[] | Miss>
  /** Removes all but the keys, databases and `database/store` names in `keep`, where `*` is any text. */
  clearStorage(kinds: string[], keep: string[]): Promise<number>
}

/** `PageApi` as the host calls it. */
export interface Agent {
  /** `hostHas` is the `version` of the last capture that the host got. The answer is the JSON of an `AgentAnswer`. */
  call(hostHas: string, method: keyof PageApi, args: unknown[]): Promise<string>
  target(): Element | undefined
  /** An element's id in the captured DOM. */
  idOf(element: Element): number
  watchTimers(): void
}

export interface AgentAnswer {
  value: unknown
  documentId: string
  captured?: { dom: DomCapture; version: string }
  /** The values of secret fields that were seen since the last answer. */
  secrets: [value: string, kind: 'typed' | 'other'][]
}
