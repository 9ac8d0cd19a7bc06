import type { Control } from './api.ts'
import { spy } from './spy.ts'

const PRESSES = ['click', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'dblclick']
const HOVERS = ['mouseenter', 'mouseover']
const EDITS = ['change', 'input', 'keydown', 'keyup', 'keypress', 'search', 'blur', 'focusout', 'submit']
/** By event, the property that holds its handler and React's name for it: `onmousedown` and `onMouseDown`. */
const PROPERTIES = Object.fromEntries(
  [...PRESSES, ...HOVERS, ...EDITS].map((type) => {
    const words = type.replace('dbl', 'double').replace(/^(?:mouse|pointer|key|double)/, '$& ')
    return [type, [`on${type}`, `on${words.replace(/(?:^| )(\w)/g, (_, first) => first.toUpperCase())}`] as const]
  }),
)
/** A body with nothing in it but comments, logging or `preventDefault`. */
const IDLE =
  /\/\*.*?\*\/|\/\/[^\n]*|console\.\w+\([^)]*\)|\w+\.(?:preventDefault|stopPropagation)\(\)|return false|[\s;{}]/gs

/** By target and event, the last few that were added. */
const listeners = new WeakMap<object, Record<string, unknown[]>>()

export function watchHandlers(): void {
  spy(EventTarget.prototype, 'addEventListener', (self, [type, listener]) => {
    if (!Object.hasOwn(PROPERTIES, type as string)) return
    const target = (self ?? window) as object
    const known = listeners.get(target) ?? {}
    listeners.set(target, { ...known, [type as string]: [...(known[type as string] ?? []), listener].slice(-5) })
  })
}

function* ancestorsOf(element: Element): Generator<Node> {
  for (let node: Node | null = element; (node = node.parentNode ?? (node as ShadowRoot).host ?? null);) yield node
}

/** React keeps an element's handlers in its props, and gives `onclick` an empty function. Svelte and Solid use properties. */
function handlersOf(target: object, types: string[]): unknown[] {
  const propsKey = Object.keys(target).find((key) => key.startsWith('__reactProps'))
  const props: object | undefined = propsKey && Reflect.get(target, propsKey)
  const added = listeners.get(target)
  const found = []
  for (const type of types) {
    if (added?.[type]) found.push(...added[type])
    const [name, reactName] = PROPERTIES[type]!
    const own = props ? Reflect.get(props, reactName) : Reflect.get(target, name)
    const handler = own ?? (type === 'click' && (Reflect.get(target, '__click') ?? Reflect.get(target, '$$click')))
    if (handler) found.push(handler)
  }
  return found
}

export const listensTo = (target: object, ...types: string[]) => handlersOf(target, types).length > 0

/** The pointer passes over an element on its way to a click. */
export const hasHandler = (element: Element) => listensTo(element, ...PRESSES, ...HOVERS)

/** Whether any script learns of a change to that field. A framework's root listens for all of them. */
export const isWatched = (field: Element) =>
  [field, ...ancestorsOf(field), window].some((each) => listensTo(each, ...EDITS))

const isEmpty = (handler: unknown) =>
  typeof handler === 'function' &&
  !String(handler)
    .replace(/^[^{]*?=>|^[^{]*/, '')
    .replace(IDLE, '')

export function handlerOf(element: Element): Control['handler'] {
  const own = handlersOf(element, PRESSES)
  if (own.length > 0) return own.every(isEmpty) ? 'empty' : 'own'
  // React's root listens for everything, and calls only what is in the props.
  const isReactRoot = (node: object) => Object.keys(node).some((key) => key.startsWith('_reactListening'))
  return [...ancestorsOf(element)].some((node) => !isReactRoot(node) && listensTo(node, ...PRESSES)) ? 'above' : 'none'
}
