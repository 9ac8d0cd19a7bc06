import type { DomChanges } from './dom/format.ts'

/** The whole page, or what changed since the capture before it. */
export interface DomCapture extends DomChanges {
  url: string
  title: string
  full: boolean
  /** On a full capture. Node ids can be compared only between captures of one recorder. */
  recorder?: number
}

export interface ElementFacts {
  /** The element's id in the captured DOM. */
  node: number
  /** Such as `button#save.primary`. */
  label: string
  visible: boolean
  /** x, y, width and height in the viewport. */
  box: [number, number, number, number]
  /** Why it is not visible. */
  hiddenBy?: { node?: number; reason: string }
  /** The other element that a click on its centre would reach. */
  coveredBy?: { node: number; label: string }
  detached?: boolean
}

export interface Subject {
  count: number
  /** The first few. */
  elements: ElementFacts[]
}

export interface Cookie {
  name: string
  value: string
  domain: string
  path: string
  httpOnly?: boolean
}

export interface PageState {
  readyState?: string
  online?: boolean
  /** Ids of the elements that are not visible. */
  hidden?: number[]
  /** Set when time ran out, so that `hidden` covers only the start of the page. */
  hiddenPartial?: boolean
  localStorage?: Record<string, string>
  sessionStorage?: Record<string, string>
  cookies?: Cookie[]
  indexedDb?: { name: string; stores: Record<string, number> }[]
  invalidFields?: { node: number; label: string; message: string }[]
  /** Present while `cy.clock` holds the page's time. `due` is in milliseconds from `now`. */
  clock?: { now: number; timers: { kind: string; due: number }[] }
}
