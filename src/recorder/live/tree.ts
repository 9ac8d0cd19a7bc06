import type { Miss } from './api.ts'

export type Scope = Document | ShadowRoot | Element

export const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim().normalize()

/** Cuts between words: half of a secret would not be recognised, and so not redacted. */
export const cutAtWord = (text: string, length: number) =>
  text.length > length
    ? `${text
        .slice(0, length)
        .replace(/[!-~]+$/, '')
        .trimEnd()}…`
    : text

/** `scope`, then the open shadow roots and same-origin frames under it. */
export function scopesUnder(scope: Scope): Scope[] {
  const scopes = [scope]
  const enter = (element: Element) => {
    const inner = element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument
    if (inner) scopes.push(inner)
  }
  if ('tagName' in scope) enter(scope)
  for (const each of scopes) each.querySelectorAll('*').forEach(enter)
  return scopes
}

export const queryAll = (scopes: Scope[], css: string) => scopes.flatMap((scope) => [...scope.querySelectorAll(css)])

export function isVisible(element: Element): boolean {
  const view = element.ownerDocument.defaultView
  if (!view || (view !== window && view.frameElement && !isVisible(view.frameElement))) return false
  // Electron apps can be older than checkVisibility.
  if (element.checkVisibility?.({ checkVisibilityCSS: true }) === false) {
    return view.getComputedStyle(element).display === 'contents' && [...element.children].some(isVisible)
  }
  const { width, height } = element.getBoundingClientRect()
  if (width > 0 && height > 0) return true
  return view.getComputedStyle(element).overflow === 'visible' && [...element.children].some(isVisible)
}

/** A toast often waits in the page at no opacity. A styled checkbox does too, and takes clicks all the same. */
export const isTransparent = (element: Element) =>
  element.checkVisibility?.() && !element.checkVisibility({ checkOpacity: true })

/** A form has a property for each of its fields, which may be named `problem`. */
export const isMiss = (value: object): value is Miss => !('nodeType' in value) && 'problem' in value
