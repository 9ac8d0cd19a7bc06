import { attempt } from './attempt.ts'
import type { Draft } from './draft.ts'
import { Ids } from './ids.ts'
import { DOCUMENT_NODE, documentSheets, isLive, localName, nodeType, textContent } from './native.ts'

/** Up to this many rules in all are read again at each capture, to notice one that was edited in place. */
const REREAD_RULES = 200
/** The longest `style` text that is parsed again, to notice rules added before the recorder first saw it. */
const REPARSE_LENGTH = 20_000

interface Seen {
  count: number
  first: CSSRule | undefined
  last: CSSRule | undefined
  /** Absent while the sheet is what its markup or file says. */
  stored?: { rules: CSSRule[]; texts: string[] }
}

function differsFromMarkup({ ownerNode }: CSSStyleSheet, count: number): boolean {
  if (!ownerNode) return true
  if (localName(ownerNode as Element) !== 'style') return false
  const text = textContent(ownerNode) ?? ''
  // A constructed stylesheet drops an import with a warning in the console.
  if (text.length > REPARSE_LENGTH || /@import/i.test(text)) return false
  const parsed = new CSSStyleSheet()
  parsed.replaceSync(text)
  return parsed.cssRules.length !== count
}

/** Tracks the CSS that scripts write through the CSSOM, which no markup shows. */
export class Sheets {
  readonly #sheetIds = new Ids<CSSStyleSheet>()
  readonly #seen = new WeakMap<CSSStyleSheet, Seen>()
  readonly #unreadable = new WeakSet<CSSStyleSheet>()
  readonly #owners = new Map<Element, { sheet: number; disabled: boolean }>()
  readonly #roots = new Map<Document | ShadowRoot, string>()
  #rereads = 0

  /** `edited` outlives this tracker, so that the next full capture of the page knows those sheets too. */
  constructor(
    private readonly ids: Ids,
    private readonly edited: WeakSet<CSSStyleSheet>,
  ) {}

  addOwner(element: Element): void {
    this.#owners.set(element, { sheet: 0, disabled: false })
  }

  addRoot(root: Document | ShadowRoot): void {
    this.#roots.set(root, '')
  }

  prune(): void {
    for (const group of [this.#owners, this.#roots])
      for (const node of group.keys()) if (!isLive(node)) group.delete(node as never)
  }

  poll(draft: Draft): void {
    this.#rereads = REREAD_RULES
    this.#pollOwners(draft)
    this.#pollAdopted(draft)
  }

  #pollOwners(draft: Draft): void {
    for (const [owner, last] of this.#owners) {
      const { sheet } = owner as HTMLStyleElement
      const id = sheet ? this.#sync(sheet, draft) : 0
      const disabled = !!sheet?.disabled
      if (id !== last.sheet) draft.prop(this.ids.of(owner), 'sheet', id)
      if (disabled !== last.disabled) draft.prop(this.ids.of(owner), 'sheetDisabled', Number(disabled))
      last.sheet = id
      last.disabled = disabled
    }
  }

  #pollAdopted(draft: Draft): void {
    const synced = new Map<CSSStyleSheet, number>()
    for (const [root, last] of this.#roots) {
      const adopted: number[] = []
      const sheets = nodeType(root) === DOCUMENT_NODE ? documentSheets(root as Document) : root.adoptedStyleSheets
      for (let index = 0; index < (sheets?.length ?? 0); index++) {
        const sheet = sheets[index]!
        if (!synced.has(sheet)) synced.set(sheet, this.#sync(sheet, draft))
        if (!sheet.disabled) adopted.push(synced.get(sheet)!)
      }
      if (adopted.join() === last) continue
      this.#roots.set(root, adopted.join())
      draft.prop(this.ids.of(root), 'adopted', adopted)
    }
  }

  /** Stores what changed in a sheet. Returns its id, or 0 while no script has touched it. */
  #sync(sheet: CSSStyleSheet, draft: Draft): number {
    // The rules of a stylesheet from another origin cannot be read.
    const list = this.#unreadable.has(sheet) ? undefined : attempt(() => sheet.cssRules)
    if (!list) {
      this.#unreadable.add(sheet)
      return 0
    }
    const before = this.#seen.get(sheet)
    const count = list.length
    const seen: Seen = { count, first: list[0], last: list[count - 1], stored: before?.stored }
    this.#seen.set(sheet, seen)
    const changed = before
      ? before.count !== count || before.first !== seen.first || before.last !== seen.last
      : this.edited.has(sheet) || differsFromMarkup(sheet, count)
    if (!changed && !seen.stored) return 0
    const reread = count <= this.#rereads
    if (reread) this.#rereads -= count
    if (changed || reread) this.#store(sheet, list, seen, reread, draft)
    return this.#sheetIds.of(sheet)
  }

  #store(sheet: CSSStyleSheet, list: CSSRuleList, seen: Seen, reread: boolean, draft: Draft): void {
    const { rules: oldRules = [], texts: old = [] } = seen.stored ?? {}
    const known = new Map(reread ? [] : oldRules.map((rule, index) => [rule, old[index]!]))
    const rules = Array.from(list)
    const texts = rules.map((rule) => known.get(rule) ?? rule.cssText)
    const shorter = Math.min(old.length, texts.length)
    let start = 0
    let kept = 0
    while (start < shorter && old[start] === texts[start]) start++
    while (start + kept < shorter && old.at(-1 - kept) === texts.at(-1 - kept)) kept++
    const deleted = old.length - start - kept
    const added = texts.slice(start, texts.length - kept)
    if (deleted || added.length) draft.add('sheets', [this.#sheetIds.of(sheet), start, deleted, added])
    seen.stored = { rules, texts }
    this.edited.add(sheet)
  }
}
