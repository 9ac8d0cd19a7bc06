import { parseLocator } from '../../steps/grammar/locator.ts'
import { nameOf, roleOf } from '../../store/dom/aria.ts'
import { select } from '../../store/dom/select.ts'
import { rootOf } from '../../store/dom/structure.ts'
import { textOf } from '../../store/dom/text.ts'
import { uniqueSelector, type UniqueSelector } from '../../store/dom/unique-selector.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { Code, js } from './code.ts'
import type { Conventions } from './conventions.ts'
import type { Stage } from './scene.ts'
import type { Done } from './take.ts'
import { varies } from './varying.ts'

type Way = Pick<UniqueSelector, 'selector'> & Partial<Pick<UniqueSelector, 'through'>>

const BY_TEXT = /^([a-z][a-z\d]*|\[[\w-]+=[\w-]+\]):contains\("([^"\\]*)"\)(?: ([^>].*))?$/

export const squeeze = (text: string) => text.replace(/\s+/g, ' ').trim()

/** Such as `[data-cy=row-17]`: the record will have another number in the next run. */
const namesRecord = (selector: string) => /[-_/"]\d+"?\]|#[\w-]*[-_]\d+\b/.test(selector) || varies(selector)

export const cssString = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`

export const attributeIs = (name: string, value: string) =>
  `[${name}=${/^[a-z_][\w-]*$/i.test(value) ? value : cssString(value)}]`

function get(selector: string, { getter }: Conventions): Code {
  const [, attribute, testId] = /^\[([\w-]+)=([\w-]+)\]$/.exec(selector) ?? []
  if (getter && attribute === getter.attribute) return new Code([`cy.${getter.name}(`, ')'], [testId])
  const [, tag, text, rest] = BY_TEXT.exec(selector) ?? []
  if (!tag) return js`cy.get(${selector})`
  // `cy.contains` collapses the white space of the page, but not of what it is given.
  const outer = js`cy.contains(${tag}, ${squeeze(text!)})`
  if (!rest) return outer
  const [, innerTag, innerText, more] = BY_TEXT.exec(rest) ?? []
  return innerTag && !more ? js`${outer}.contains(${innerTag}, ${squeeze(innerText!)})` : js`${outer}.find(${rest})`
}

export function reach({ selector, through = [] }: Way, conventions: Conventions): Code {
  const selectors = [...through.map((each) => each.selector), selector]
  return through.reduce(
    (outer, { kind }, index) =>
      kind === 'shadow'
        ? js`${outer}.shadow().find(${selectors[index + 1]})`
        : js`${outer}.its('0.contentDocument.body').find(${selectors[index + 1]})`,
    get(selectors[0]!, conventions),
  )
}

/** The element that a step used, as it was before the step, or else after it. */
export function subjectOf({ subject, n }: Done, stage: Stage): { page: Page; node: PageNode } | undefined {
  const id = subject?.elements[0]?.node
  if (id === undefined) return undefined
  for (const at of [() => stage.earlierPage(n - 1), () => stage.pageAfter(n)]) {
    const page = at()
    const node = page?.nodes.get(id)
    if (node) return { page: page!, node }
  }
}

/** The chain that yields a step's element. */
export function targetOf(step: Done, stage: Stage): Code | undefined {
  const { conventions } = stage
  const { testIdAttribute } = conventions
  const found = subjectOf(step, stage)
  const testId = testIdAttribute && found?.node.attributes.get(testIdAttribute)
  const usual = testId && attributeIs(testIdAttribute, testId)
  const isUnique = usual && matches(found!.page, usual, rootOf(found!.page, found!.node)).length === 1
  const selector = isUnique ? usual : step.selector
  if (!selector) return undefined
  const steady = found && namesRecord(selector) ? uniqueSelector(found.page, found.node, namesRecord) : undefined
  const isBetter = steady && steady.by !== 'structure' && !namesRecord(steady.selector)
  return reach(isBetter ? steady : { selector, through: step.through }, conventions)
}

export const reachNode = (page: Page, node: PageNode, { conventions }: Stage) =>
  reach(uniqueSelector(page, node, namesRecord), conventions)

/** Nothing matches what is no selector. */
export function matches(page: Page, selector: string, within?: PageNode): PageNode[] {
  try {
    return select(page, selector, { within })
  } catch {
    return []
  }
}

/** The elements on screen that a step's target means, as far as a stored page can tell. */
export function locate(page: Page, target: string, within: PageNode = page.document): PageNode[] {
  const { css, role, name } = parseLocator(target)
  const shown = (nodes: PageNode[]) => nodes.filter((node) => isVisible(page, node))
  const byCss = css ? shown(matches(page, css, within)) : []
  if (name === undefined || (byCss.length > 0 && !role)) return byCss
  const pool = shown(
    [...walk(within, piercing)].filter((node) => isElement(node) && (!role || roleOf(page, node) === role)),
  )
  if (!name) return pool
  const named = pool.map((node) => {
    const isLeaf = node.children.some(({ kind, text }) => kind === 'text' && text.trim())
    return { node, text: nameOf(page, node) || (isLeaf ? textOf(node) : '') }
  })
  const exact = named.filter(({ text }) => text === name)
  const found = exact.length > 0 ? exact : named.filter(({ text }) => text.toLowerCase().includes(name.toLowerCase()))
  const nodes = new Set(found.map(({ node }) => node))
  return found.length > 0 ? [...nodes].filter(({ parent }) => !nodes.has(parent!)) : byCss
}
