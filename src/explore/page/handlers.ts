import type { Control } from './api.ts'
import { spy } from './spy.ts'

const PRESSES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'dblclick']
/** A body with nothing in it but comments, logging or `preventDefault`. */
const IDLE =
  /\/\*.*?\*\/|\/\/[^\n]*|console\.\w+\([^)]*\)|\w+\.(?:preventDefault|stopPropagation)\(\)|return false|[\s;{}]/gs

const listeners = new WeakMap<object, unknown[]>()

export function watchHandlers(): void {
  spy(EventTarget.prototype, 'addEventListener', (self, [type, listener]) => {
    const target = (self ?? window) as object
    if (PRESSES.includes(type as string)) listeners.set(target, [...(listeners.get(target) ?? []), listener].slice(-5))
  })
}

/** React keeps an element's handlers in its props, and gives `onclick` an empty function. */
function handlersOf(target: object): unknown[] {
  const propsKey = Object.keys(target).find((key) => key.startsWith('__reactProps'))
  const props = propsKey ? Reflect.get(target, propsKey) : undefined
  const own = props
    ? [props.onClick, props.onMouseDown, props.onPointerDown, props.onDoubleClick]
    : ['onclick', 'ondblclick', 'onmousedown', '__click', '$$click'].map((name) => Reflect.get(target, name))
  return [...own, ...(listeners.get(target) ?? [])].filter(Boolean)
}

export const hasHandler = (element: Element) => handlersOf(element).length > 0

const isEmpty = (handler: unknown) =>
  typeof handler === 'function' &&
  !String(handler)
    .replace(/^[^{]*?=>|^[^{]*/, '')
    .replace(IDLE, '')

export function handlerOf(element: Element): Control['handler'] {
  const own = handlersOf(element)
  if (own.length > 0) return own.every(isEmpty) ? 'empty' : 'own'
  // React's root listens for everything, and calls only what is in the props.
  const isReactRoot = (node: object) => Object.keys(node).some((key) => key.startsWith('_reactListening'))
  for (let node: Node | null = element; (node = node.parentNode ?? (node as ShadowRoot).host ?? null);)
    if (!isReactRoot(node) && handlersOf(node).length > 0) return 'above'
  return 'none'
}
