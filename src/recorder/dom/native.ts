// The browser's own accessors, taken when the recorder loads. They work on nodes of any same-origin frame,
// and bypass what an app puts in their place: a custom element's getters, or a field named `firstChild`.

const { call } = Function.prototype

function getter<T extends object, K extends keyof T>(owner: T, name: K): (target: T) => T[K] {
  const get = Object.getOwnPropertyDescriptor(owner, name)?.get
  return get ? call.bind(get) : (target) => target[name]
}

function method<T, A extends unknown[], R>(_owner: T, native: (...args: A) => R): (target: T, ...args: A) => R {
  return call.bind(native)
}

const node = Node.prototype
export const nodeType = getter(node, 'nodeType')
export const nodeValue = getter(node, 'nodeValue')
export const textContent = getter(node, 'textContent')
export const parentNode = getter(node, 'parentNode')
export const firstChild = getter(node, 'firstChild')
export const nextSibling = getter(node, 'nextSibling')
export const previousSibling = getter(node, 'previousSibling')
const isConnected = getter(node, 'isConnected')
export const ownerDocument = getter(node, 'ownerDocument')
export const baseUri = getter(node, 'baseURI')
export const listen = method(EventTarget.prototype, EventTarget.prototype.addEventListener)
export const unlisten = method(EventTarget.prototype, EventTarget.prototype.removeEventListener)

const element = Element.prototype
export const localName = getter(element, 'localName')
export const namespaceUri = getter(element, 'namespaceURI')
export const shadowRoot = getter(element, 'shadowRoot')
export const assignedSlot = getter(element, 'assignedSlot')
export const firstElementChild = getter(element, 'firstElementChild')
const nextElementSibling = getter(element, 'nextElementSibling')
export const scrollLeft = getter(element, 'scrollLeft')
export const scrollTop = getter(element, 'scrollTop')
export const hasAttributes = method(element, element.hasAttributes)
export const attributeNames = method(element, element.getAttributeNames)
export const attribute = method(element, element.getAttribute)
export const boundingBox = method(element, element.getBoundingClientRect)
export const matches = method(element, element.matches as (selector: string) => boolean)
export const canCheckVisibility = 'checkVisibility' in element
export const checkVisibility = method(element, element.checkVisibility ?? (() => true))

const page = Document.prototype
export const documentUrl = getter(page, 'URL')
export const documentTitle = getter(page, 'title')
export const readyState = getter(page, 'readyState')
export const defaultView = getter(page, 'defaultView')
export const activeElement = getter(page, 'activeElement')
export const documentSheets = getter(page, 'adoptedStyleSheets')
export const elementFromPoint = method(page, page.elementFromPoint)

export const inputValue = getter(HTMLInputElement.prototype, 'value')
export const inputType = getter(HTMLInputElement.prototype, 'type')
export const inputChecked = getter(HTMLInputElement.prototype, 'checked')
export const inputIndeterminate = getter(HTMLInputElement.prototype, 'indeterminate')
export const textareaValue = getter(HTMLTextAreaElement.prototype, 'value')
export const optionSelected = getter(HTMLOptionElement.prototype, 'selected')
const iframeDocument = getter(HTMLIFrameElement.prototype, 'contentDocument')
const frameDocument = getter(HTMLFrameElement.prototype, 'contentDocument')

export const innerWidth = getter<Window, 'innerWidth'>(window, 'innerWidth')
export const innerHeight = getter<Window, 'innerHeight'>(window, 'innerHeight')
export const matchMedia = method<Window, [string], MediaQueryList>(window, window.matchMedia)
export const visualViewport = getter<Window, 'visualViewport'>(window, 'visualViewport')
export const scrollX = getter<Window, 'scrollX'>(window, 'scrollX')
export const scrollY = getter<Window, 'scrollY'>(window, 'scrollY')
export const localStorageOf = getter<Window, 'localStorage'>(window, 'localStorage')
export const sessionStorageOf = getter<Window, 'sessionStorage'>(window, 'sessionStorage')
export const storageLength = getter(Storage.prototype, 'length')
export const storageKey = method(Storage.prototype, Storage.prototype.key)
export const storageItem = method(Storage.prototype, Storage.prototype.getItem)
export const onLine = getter(Navigator.prototype, 'onLine')
export const computedStyle = window.getComputedStyle.bind(window)
export const Observer = MutationObserver

export const { timeOrigin } = performance
const NativeEvent = Event
/** Real milliseconds. Fake timers replace `Date` and `performance`, but not an event's time stamp. */
export const now = () => new NativeEvent('').timeStamp

export const ELEMENT_NODE = 1
export const TEXT_NODE = 3
export const CDATA_NODE = 4
export const DOCUMENT_NODE = 9
export const DOCTYPE_NODE = 10
export const FRAGMENT_NODE = 11
export const HTML = 'http://www.w3.org/1999/xhtml'

/** An HTML element's name, and '' for any other node. */
export const htmlName = (target: Node) =>
  nodeType(target) === ELEMENT_NODE && namespaceUri(target as Element) === HTML ? localName(target as Element) : ''

/** The parent or, for a shadow root, its host. */
export const parentOrHost = (target: Node): Node | null =>
  parentNode(target) ?? (nodeType(target) === FRAGMENT_NODE ? ((target as ShadowRoot).host ?? null) : null)

/** A same-origin frame's document. */
export function contentDocument(target: Element, name = htmlName(target)): Document | null {
  if (name === 'iframe') return iframeDocument(target as HTMLIFrameElement)
  return name === 'frame' ? frameDocument(target as HTMLFrameElement) : null
}

/** In a document that is still shown, unlike one that its frame has navigated away from. */
export const isLive = (target: Node) =>
  isConnected(target) && !!defaultView(ownerDocument(target) ?? (target as Document))

/** Visits elements in document order, also in open shadow roots and frames. `visit` returns false to skip a subtree. */
export function eachElement(doc: Document, visit: (element: Element) => boolean): void {
  const firstIn = (root: Node | null) => {
    let child = root && firstChild(root)
    while (child && nodeType(child) !== ELEMENT_NODE) child = nextSibling(child)
    return child as Element | null
  }
  const stack = [firstIn(doc)]
  while (stack.length) {
    const next = stack.pop()
    if (!next) continue
    stack.push(nextElementSibling(next))
    if (visit(next))
      stack.push(firstElementChild(next), firstIn(shadowRoot(next) ?? contentDocument(next, frameName(next))))
  }
}

const frameName = (target: Element) => (localName(target).endsWith('frame') ? htmlName(target) : '')
