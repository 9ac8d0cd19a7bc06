import { contentDocument, isLive, shadowRoot } from './native.ts'

const BUILT_IN_HOSTS = new Set(
  'article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '),
)
/** How many built-in elements one capture asks for a shadow root. On a larger page they take turns. */
const HOSTS_PER_CAPTURE = 20_000

interface Change {
  host: Element
  gone?: Node | null
  root: Node | null
}

/** Notices a shadow root that is attached, or a frame that navigates. Neither makes a mutation record. */
export class InnerRoots {
  readonly #frames = new Map<Element, Document | null>()
  readonly #custom = new Set<Element>()
  readonly #builtIn = new Set<Element>()
  #turn = this.#builtIn.values()

  get size(): number {
    return this.#custom.size + this.#builtIn.size
  }

  /** Watches an HTML element that is being stored, and returns what it holds now. */
  add(element: Element, name: string): Node | null {
    if (name === 'iframe' || name === 'frame') {
      const doc = contentDocument(element, name)
      this.#frames.set(element, doc)
      return doc
    }
    const hosts = BUILT_IN_HOSTS.has(name) ? this.#builtIn : name.includes('-') ? this.#custom : undefined
    if (!hosts) return null
    const root = shadowRoot(element)
    if (root) hosts.delete(element)
    else hosts.add(element)
    return root
  }

  prune(): void {
    for (const group of [this.#frames, this.#custom, this.#builtIn]) {
      for (const element of group.keys()) if (!isLive(element)) group.delete(element)
    }
  }

  poll(): Change[] {
    const changes: Change[] = []
    const check = (host: Element, hosts: Set<Element>) => {
      const root = shadowRoot(host)
      if (root && hosts.delete(host)) changes.push({ host, root })
    }
    for (const [host, gone] of this.#frames) {
      const root = contentDocument(host)
      if (root === gone) continue
      this.#frames.set(host, root)
      changes.push({ host, gone, root })
    }
    for (const host of this.#custom) check(host, this.#custom)
    if (this.#builtIn.size <= HOSTS_PER_CAPTURE) {
      for (const host of this.#builtIn) check(host, this.#builtIn)
      return changes
    }
    for (let left = HOSTS_PER_CAPTURE; left--;) {
      const { value } = this.#turn.next()
      if (value) check(value, this.#builtIn)
      else this.#turn = this.#builtIn.values()
    }
    return changes
  }
}
