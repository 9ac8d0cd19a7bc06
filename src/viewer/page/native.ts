// A form's fields and a document's images shadow its properties by their names, so these go by the prototypes.

const NAMESPACES = {
  html: 'http://www.w3.org/1999/xhtml',
  svg: 'http://www.w3.org/2000/svg',
  math: 'http://www.w3.org/1998/Math/MathML',
}

/** For what the browser may refuse, such as a name that only its parser accepts. */
export function attempt<T>(job: () => T): T | undefined {
  try {
    return job()
  } catch {
    return undefined
  }
}

export function createElement(doc: Document, name: string, namespace: keyof typeof NAMESPACES = 'html'): Element {
  const create = (tag: string) => Document.prototype.createElementNS.call(doc, NAMESPACES[namespace], tag)
  // A prefix would be split off, making `o:link` a link.
  return attempt(() => create(name.replaceAll(':', '-'))) ?? create('unknown-element')
}

export function setAttribute(element: Element, name: string, value: string | undefined): void {
  const { removeAttribute, setAttribute, setAttributeNS } = Element.prototype
  if (value === undefined) removeAttribute.call(element, name)
  else if (name === 'xlink:href') setAttributeNS.call(element, 'http://www.w3.org/1999/xlink', name, value)
  else attempt(() => setAttribute.call(element, name, value))
}

const nodeProperty = (name: 'firstChild' | 'nextSibling') => (node: Node) =>
  Reflect.get(Node.prototype, name, node) as Node | null
const [firstChild, nextSibling] = [nodeProperty('firstChild'), nodeProperty('nextSibling')]

/** Moves as few nodes as it can, since a moved frame loses its document. */
export function setChildren(parent: Node, children: Node[]): void {
  const { insertBefore, removeChild } = Node.prototype
  const wanted = new Set(children)
  for (let child = firstChild(parent), next; child; child = next) {
    next = nextSibling(child)
    if (!wanted.has(child)) removeChild.call(parent, child)
  }
  let place = firstChild(parent)
  for (const child of children) {
    if (child === place) place = nextSibling(child)
    else attempt(() => insertBefore.call(parent, child, place))
  }
}

export const boxOf = (element: Element) => Element.prototype.getBoundingClientRect.call(element)
export const matches = (element: Element, selector: string) => Element.prototype.matches.call(element, selector)
export const listen = (target: EventTarget, type: string, listener: (event: Event) => void) =>
  EventTarget.prototype.addEventListener.call(target, type, listener, true)
