import { parseLocator } from '../../steps/grammar/locator.ts'
import { pauseOf } from '../../steps/verbs/checks.ts'
import { flag } from '../../steps/verbs/verb.ts'
import { valueOf } from '../../store/dom/fields.ts'
import { hostsOf } from '../../store/dom/structure.ts'
import { shownText, textOf } from '../../store/dom/text.ts'
import { uniqueSelector } from '../../store/dom/unique-selector.ts'
import { isVisible } from '../../store/dom/visibility.ts'
import { isElement, piercing, walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { onTarget } from './actions.ts'
import { expressionOf } from './browser.ts'
import { js, type Code } from './code.ts'
import { urlPattern } from './network.ts'
import { referringText, refers, type Stage, type Translation, type Translators } from './scene.ts'
import type { Done } from './take.ts'
import { attributeIs, cssString, locate, matches, reachNode, squeeze, subjectOf } from './targets.ts'

const ROLE_TAGS: Record<string, string[]> = {
  button: ['button'],
  link: ['a[href]'],
  heading: ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'],
  listitem: ['li'],
  list: ['ul', 'ol'],
  row: ['tr'],
  cell: ['td'],
  checkbox: ['[type=checkbox]'],
  radio: ['[type=radio]'],
  combobox: ['select'],
  navigation: ['nav'],
  paragraph: ['p'],
  ...Object.fromEntries(['dialog', 'table', 'form', 'img', 'article', 'option', 'main'].map((tag) => [tag, [tag]])),
}

/** The element that `--in` names: `undefined` without the flag, and a reason when it is not on the page. */
function scopeOf(step: Done, page: Page | undefined): PageNode | string | undefined {
  const within = flag(step, 'in')
  return within && ((page && locate(page, within)[0]) ?? 'the element of --in was not recorded')
}

function expectText(step: Done, stage: Stage, wanted: boolean): Translation {
  const page = stage.pageAfter(step.n)
  const scope = scopeOf(step, page)
  if (typeof scope === 'string') return scope
  const plain = squeeze(step.args[0]!)
  const text = referringText(plain, step)
  const outer = scope ? reachNode(page!, scope, stage) : js`cy.get('body')`
  const shown = js`${outer}.invoke('prop', 'innerText').invoke('replace', ${/\s+/g}, ' ')`
  const holder = [...(page ? walk(scope ?? page.document, piercing) : [])].find(
    (node) => node.kind === 'text' && node.parent!.name !== 'style' && squeeze(node.text).includes(plain),
  )?.parent
  const isInShadow = holder && hostsOf(holder).length > 0
  const containing = js`${scope ? outer : js`cy`}.contains(${text}${isInShadow ? js`, { includeShadowDom: true }` : js``})`
  if (!wanted) {
    const exact = js`${shown}.should('not.include', ${text});`
    return holder || step.failed ? exact : [js`${containing}.should('not.exist');`, exact]
  }
  const ways = [js`${containing}.should('be.visible');`, js`${shown}.should('include', ${text});`]
  return holder && !isVisible(page!, holder) ? ways.toReversed() : ways
}

/** Selectors that may mean what a target does, by what it matches or by its words alone. */
function selectorsFor(target: string, page?: Page, sample?: PageNode): string[][] {
  const { css, role, name } = parseLocator(target)
  const named = (tags: string[]) => tags.map((tag) => (name ? `${tag}:contains(${cssString(name)})` : tag))
  const byCss = css && !role ? [css.split(/,(?![^[(]*[\])])/).map((part) => part.trim())] : []
  const byRole = role ? [named([...(ROLE_TAGS[role] ?? []), `[role=${role}]`])] : []
  if (!sample) return [...(name === undefined || /[#.[]/.test(css ?? '') ? byCss : []), ...byRole]
  const labels = ['aria-label', 'placeholder', 'alt', 'title'].filter((each) => name && sample.attributes.has(each))
  const unique = uniqueSelector(page!, sample).selector
  return [
    ...byCss,
    named([sample.name]),
    ...byRole,
    ...labels.map((each) => [attributeIs(each, sample.attributes.get(each)!)]),
    named([unique]),
    [unique],
  ]
}

/** A selector for all that a step's target matches on screen. It is tried on the last page where any did. */
function shownSelector(step: Done, stage: Stage): string | undefined {
  const target = step.args[0]!
  const onScreen = (parts: string[]) => parts.map((part) => `${part}:visible`).join(', ')
  for (const n of [
    step.n,
    ...stage.scenes
      .slice(-5)
      .map(({ previous }) => previous)
      .reverse(),
  ]) {
    const page = stage.earlierPage(n)
    const scope = scopeOf(step, page)
    const found = page && typeof scope !== 'string' ? locate(page, target, scope) : []
    if (found.length === 0) continue
    const fits = (selector: string) => {
      const all = matches(page!, selector, scope as PageNode | undefined)
      return all.length === found.length && all.every((node, index) => node === found[index])
    }
    return selectorsFor(target, page, found[0]).map(onScreen).find(fits)
  }
  return selectorsFor(target).map(onScreen)[0]
}

function expectShown(step: Done, stage: Stage, assertion: Code, wanted: boolean): Translation {
  const { name, role } = parseLocator(step.args[0]!)
  const selector = refers(step.args[0]!, step) ? undefined : shownSelector(step, stage)
  if (!selector) {
    const isText = name && !role && step.verb !== 'expect count'
    return isText ? expectText({ ...step, args: [name] }, stage, wanted) : 'no selector says what its target does'
  }
  const page = stage.pageAfter(step.n)
  const scope = scopeOf(step, page)
  if (typeof scope === 'string') return scope
  const all = scope ? js`${reachNode(page!, scope, stage)}.find(${selector})` : js`cy.get(${selector})`
  return js`${all}.should(${assertion});`
}

function expectTruthy(step: Done): Translation {
  const code = step.args[0]!
  if (pauseOf(step) !== undefined) return 'a spec waits for requests and for what appears, not for time'
  if (step.flags?.main) return 'a spec has no Electron main process'
  if (/\b(?:await|async)\b|\.then\(/.test(code)) return 'Cypress cannot retry a check that awaits'
  return js`cy.window().invoke('eval', ${expressionOf(step)}).should('be.ok');`
}

const expectVisible = onTarget((target, step, stage) => {
  // The selector may be an id, and the check was about the words too.
  const { name } = parseLocator(step.args[0]!)
  const found = subjectOf({ ...step, n: step.n + 1 }, stage)
  const isByText = name && found && isElement(found.node) && textOf(found.node).includes(name)
  const words = isByText && !step.selector?.includes(name) && shownText(found.page, found.node).includes(name)
  const rest = words ? js`.and('contain', ${referringText(name, step)})` : js``
  return [
    js`${target}.should('be.visible')${rest};`,
    js`${target}.scrollIntoView();\n${target}.should('be.visible')${rest};`,
  ]
})

export const checkTranslators: Translators = {
  wait: expectTruthy,
  'expect eval': expectTruthy,
  'expect text': (step, stage) => expectText(step, stage, true),
  'expect no-text': (step, stage) => expectText(step, stage, false),
  'expect visible': (step, stage) =>
    step.selector ? expectVisible(step, stage) : expectShown(step, stage, js`'exist'`, true),
  'expect hidden': (step, stage) => expectShown(step, stage, js`'not.exist'`, false),
  'expect count': (step, stage) => expectShown(step, stage, js`'have.length', ${Number(step.args[1])}`, true),
  'expect value': onTarget((target, step, stage) => {
    const text = step.args[1]!
    const node = subjectOf(step, stage)?.node
    // An assertion's values are shown in the log.
    if (refers(text, step))
      return js`${target}.should((field) => void expect(field.val() === ${referringText(text, step)}, 'its value').to.equal(true));`
    return js`${target}.should(${node && valueOf(node) === undefined ? 'have.text' : 'have.value'}, ${text});`
  }),
  'expect url'(step, stage) {
    const pattern = step.args[0]!
    const url = stage.pageAfter(step.n)?.url ?? ''
    if (pattern === '/') return js`cy.location('pathname').should('eq', '/');`
    if (refers(pattern, step)) return js`cy.url().should('include', ${referringText(pattern, step)});`
    if (/\*|[^!-~]/.test(pattern)) return js`cy.url().should('match', ${urlPattern(pattern)});`
    const isPath = /^\/[^?=&#]*$/.test(pattern) && !(URL.canParse(url) && new URL(url).hash.includes(pattern))
    return js`${isPath ? js`cy.location('pathname')` : js`cy.url()`}.should('include', ${pattern});`
  },
}
