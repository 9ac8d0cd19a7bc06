import { escapeRegExp } from '../../source/ast.ts'
import { roleOf } from '../../store/dom/aria.ts'
import { isDisabled, valueOf } from '../../store/dom/fields.ts'
import { hostsOf } from '../../store/dom/structure.ts'
import { textOf } from '../../store/dom/text.ts'
import { uniqueSelector } from '../../store/dom/unique-selector.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import { ancestors, isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { js, type Code } from './code.ts'
import { refers, type Stage } from './scene.ts'
import { attributeIs, matches, reach, reachNode } from './targets.ts'
import { steadySegments, steadyText, varies, withAnyNumbers } from './varying.ts'

const MAX_TEXT = 80
const MAX_TRIED = 20
const STATES = [
  'aria-expanded',
  'aria-pressed',
  'aria-checked',
  'aria-selected',
  'aria-invalid',
  'aria-sort',
  'data-state',
  'data-theme',
  'type',
]

/** An element on screen with text of its own. */
interface Line {
  node: PageNode
  text: string
}

function linesOf(page: Page): Line[] {
  const hasText = ({ children }: PageNode) => children.some(({ kind, text }) => kind === 'text' && text.trim())
  return [...walk(page.document, piercing)]
    .filter((node) => isElement(node) && hasText(node) && !/^(?:option|textarea|pre|body)$/.test(node.name))
    .filter((node) => isVisible(page, node) && node.children.length < MAX_TRIED)
    .map((node) => ({ node, text: textOf(node) }))
}

function notAmong(lines: Line[], others: Line[]): Line[] {
  const known = new Set(others.map(({ text }) => text))
  return lines.filter(({ text }) => !known.has(text) && known.add(text))
}

/** The element's tag, under the nearest test id, id or role. Unlike a position, it fits in the next run too. */
function kindOf(node: PageNode, { conventions }: Stage): string {
  const names = [conventions.testIdAttribute ?? [], TEST_ATTRIBUTES, 'id', 'role'].flat()
  for (const each of [node, ...ancestors(node)].slice(0, 5)) {
    if (!isElement(each)) break
    for (const name of names) {
      const value = each.attributes.get(name)
      if (!value || !/^[a-z][a-z_-]*$/i.test(value)) continue
      const anchor = name === 'id' ? `#${value}` : attributeIs(name, value)
      return each === node ? anchor : `${anchor} ${node.name}`
    }
  }
  return node.name
}

const fits = (text: string, wanted: string | RegExp) =>
  typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)

/** What a user would look at first: a message, what they typed, a heading. */
function rank(page: Page, { node, text }: Line, typed: string[]): number {
  const roles = [node, ...ancestors(node)].slice(0, 3).map((each) => (isElement(each) ? roleOf(page, each) : ''))
  if (roles.some((role) => role === 'alert' || role === 'status')) return 0
  if (typed.some((each) => text.includes(each))) return 1
  if (roles[0] === 'heading') return 2
  return /^(?:button|link)$/.test(roles[0] ?? '')
    ? 5
    : TEST_ATTRIBUTES.some((each) => node.attributes.has(each))
      ? 3
      : 4
}

/** For each line, the ways to find it that find nothing on the other page. One that did would prove nothing. */
function finders(lines: Line[], page: Page, other: Page | undefined, stage: Stage, limit: number) {
  const typed = stage.scenes.flatMap(
    ({ action }) => (/^(?:fill|type)$/.test(action?.verb ?? '') && action!.args.at(-1)) || [],
  )
  const found: { ways: Code[]; isStillThere: boolean }[] = []
  const ranked = lines.map((line) => ({ ...line, rank: rank(page, line, typed) })).sort((a, b) => a.rank - b.rank)
  for (const { node, text } of ranked.slice(0, MAX_TRIED)) {
    if (found.length === limit) break
    const steady = steadyText(text.length > MAX_TEXT ? text.slice(0, MAX_TEXT).replace(/ \S*$/, '') : text, stage.given)
    const hosts = hostsOf(node)
    if (!steady || hosts.some(({ inner }) => inner?.kind !== 'shadow')) continue
    const selector = kindOf(node, stage)
    const others = other ? matches(other, selector) : []
    const isTelling = (wanted: string | RegExp) =>
      !others.some((each) => isVisible(other!, each) && fits(textOf(each), wanted))
    const exact = typeof steady === 'string' ? new RegExp(`^\\s*${escapeRegExp(steady)}\\s*$`) : steady
    const loose = /\d/.test(String(steady)) && /\p{L}/u.test(text) ? [withAnyNumbers(steady)] : []
    const options = hosts.length > 0 ? js`, { includeShadowDom: true }` : js``
    const ways = [isTelling(steady) ? steady : exact, ...loose].filter(isTelling)
    if (ways.length === 0) continue
    found.push({
      ways: ways.map((wanted) => js`cy.contains(${selector}, ${wanted}${options})`),
      isStillThere: others.some((each) => fits(textOf(each), steady)),
    })
  }
  return found
}

/** An assertion on a state that changed, such as `aria-expanded`, `disabled` or a class. */
function stateChange(before: Page, after: Page, stage: Stage): Code[] {
  const subject = after.nodes.get(stage.scene.action?.subject?.elements[0]?.node ?? -1)
  const near = new Set(subject ? [subject, ...ancestors(subject)] : [])
  const classesOf = (node: PageNode): string[] => node.attributes.get('class')?.match(/\S+/g) ?? []
  for (const node of [...near, ...walk(after.document)].filter(isElement)) {
    const old = before.nodes.get(node.id)
    if (!old) continue
    const state = STATES.find(
      (name) => node.attributes.has(name) && node.attributes.get(name) !== old.attributes.get(name),
    )
    const added =
      near.has(node) &&
      classesOf(node).find(
        (name) => !classesOf(old).includes(name) && !/focus|hover|touched|dirty|ripple/i.test(name) && !varies(name),
      )
    let assertion: Code | undefined
    if (state) assertion = js`'have.attr', ${state}, ${node.attributes.get(state)}`
    else if (isDisabled(after, node) !== isDisabled(before, old))
      assertion = js`${isDisabled(after, node) ? 'be.disabled' : 'be.enabled'}`
    else if (added) assertion = js`'have.class', ${added}`
    const way = assertion && uniqueSelector(after, node)
    if (way && !/:nth-|:eq\(/.test(way.selector)) return [js`${reach(way, stage.conventions)}.should(${assertion});`]
  }
  return []
}

/** An assertion on the first item of a list that has been put in another order. */
function orderChange(before: Page, after: Page, stage: Stage): Code[] {
  const itemsOf = ({ children }: PageNode) => children.filter(isElement)
  for (const list of [...walk(after.document)].filter((node) => isElement(node) && node.children.length > 1)) {
    const old = before.nodes.get(list.id)
    const [now, then] = [itemsOf(list), old ? itemsOf(old) : []]
    if (now.length < 2 || now.length !== then.length || now.some(({ name }) => name !== now.at(-1)!.name)) continue
    const [texts, oldTexts] = [now.map(textOf), then.map(textOf)]
    const index = texts.findIndex((text, at) => !oldTexts[at]!.includes(text) && oldTexts.includes(text))
    const text = texts[index]?.slice(0, MAX_TEXT)
    if (!text || varies(text) || !isVisible(after, list)) continue
    return [
      js`${reachNode(after, list, stage)}.children().eq(${index}).invoke('text').should('match', ${spacedAnyhow(text)});`,
    ]
  }
  return []
}

/** The text of a row has other white space between its cells than a person sees. */
const spacedAnyhow = (text: string) => new RegExp(text.split(/\s+/).map(escapeRegExp).join('\\s*'))

/** An assertion that a page, loaded by sending its form, came back with what was typed into it. */
function keptValue(after: Page, stage: Stage): Code[] {
  const earlier = stage.scenes.slice(0, -1).map(({ action }) => action)
  const fills = earlier.slice(earlier.findLastIndex((step) => step?.verb !== 'fill') + 1)
  const kept = fills.find((step) => {
    const found = step!.selector && !step!.through?.length ? matches(after, step!.selector) : []
    return found.length === 1 && valueOf(found[0]!) === step!.args[1] && !refers(step!.args[1]!, step!)
  })
  return kept
    ? [js`${reach({ selector: kept.selector! }, stage.conventions)}.should('have.value', ${kept.args[1]});`]
    : []
}

export function locationCheck(from: string | undefined, to: string): Code | undefined {
  if (!to.startsWith('http')) return undefined
  const [old, now] = [from && URL.canParse(from) ? new URL(from) : undefined, new URL(to)]
  const part = (['pathname', 'hash', 'search'] as const).find((name) => now[name] !== old?.[name])
  if (!part || (part === 'search' && varies(now.search))) return undefined
  const segments = steadySegments(now[part])
  if (!segments.includes(undefined)) return js`cy.location(${part}).should('eq', ${now[part]});`
  const source = segments.map((segment) => (segment === undefined ? '[^/]+' : escapeRegExp(segment))).join('/')
  return js`cy.location(${part}).should('match', ${new RegExp(`^${source}$`)});`
}

/** Assertions on what an action changed on screen, each with the looser ways to write it. */
export function changeChecks(before: Page | undefined, after: Page, stage: Stage, onlyAdded: boolean): Code[][] {
  const isSame = before?.documentKey === after.documentKey
  const isLoad = !isSame && /^(?:open|reload)$/.test(stage.scene.action!.verb)
  const old = isLoad ? undefined : before
  const [had, has] = [old ? linesOf(old) : [], linesOf(after)]
  const added = finders(notAmong(has, had), after, old, stage, isSame ? 2 : 1)
  const shown = added.map(({ ways }) => ways.map((way) => js`${way}.should('be.visible');`))
  const kept = isSame || isLoad ? [] : keptValue(after, stage).map((code) => [code])
  if (shown.length + kept.length > 0) return [...shown, ...kept]
  if (!old || onlyAdded) return []
  const [gone] = finders(notAmong(had, has), old, after, stage, 1)
  if (gone) return [[js`${gone.ways[0]}.should(${gone.isStillThere ? 'not.be.visible' : 'not.exist'});`]]
  return isSame ? [...orderChange(old, after, stage), ...stateChange(old, after, stage)].map((code) => [code]) : []
}
