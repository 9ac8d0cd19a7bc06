import { attempt } from '../dom/attempt.ts'
import type { Locator, Miss, Need } from './api.ts'
import { select } from './jquery.ts'
import { ABLE, candidates, isOnScreen, matchTiers, nameOf, roleOf } from './match.ts'
import { nearest } from './text.ts'
import { cutAtWord, isMiss, queryAll, scopesUnder, squeeze, type Scope } from './tree.ts'

const LISTED = 8
const NESTED_FILTER = /:(?:has|not|is)\([^)]*:(?:contains|eq|visible|first|last)(?![\w-])/
const NO_NESTING = 'A filter such as :contains cannot stand inside :has, :not or :is'

/** The ids of the captured DOM, which `@e5` refers to. */
export interface Refs {
  idOf(element: Element): number
  elementOf(at: NonNullable<Locator['at']>): Element | undefined
}

export function describe(element: Element): string {
  const name = cutAtWord(nameOf(element), 60)
  const tag =
    element.localName + (element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '')
  return `${roleOf(element) || tag}${name && ` ${JSON.stringify(name)}`}`
}

/** The text around an element, which tells the "Delete" of one row from the next. */
function surroundings(element: Element): string {
  const own = squeeze(element.textContent ?? '')
  for (let outer = element.parentElement; outer && outer.localName !== 'body'; outer = outer.parentElement) {
    const text = squeeze(outer.innerText ?? '')
    if (text !== own) return ` in ${JSON.stringify(cutAtWord(text, 50))}`
  }
  return ''
}

/** While a modal dialog is open, a name means its element and not the one behind it. */
function inFront(elements: Element[]): Element[] {
  const inModal = elements.length > 1 ? elements.filter((each) => each.closest('dialog:modal,[aria-modal=true]')) : []
  return inModal.length > 0 ? inModal : elements
}

/** A field is often named as its button is, such as Search. Nobody means to click the field. */
function likeliest(elements: Element[], need: Need): Element[] {
  const others = need === 'click' ? elements.filter((each) => !each.matches(ABLE.edit!)) : []
  return others.length > 0 ? others : elements
}

export class Finder {
  constructor(readonly refs: Refs) {}

  #line(element: Element): string {
    return `@n${this.refs.idOf(element)} ${describe(element)}`
  }

  #scopes({ within }: Locator): Scope[] | Miss {
    const outer = within ? this.one(within, 'any', false) : document
    return isMiss(outer) ? { ...outer, problem: `--in: ${outer.problem}` } : scopesUnder(outer)
  }

  /** The matches on screen of the most exact reading that has any; else its hidden ones. */
  all(locator: Locator, need: Need): { shown: Element[]; hidden: Element[] } | Miss {
    const scopes = this.#scopes(locator)
    if (isMiss(scopes)) return scopes
    const { ref, at, css, name } = locator
    const element = at && this.refs.elementOf(at)
    if (ref !== undefined && !element?.isConnected) {
      const why = at ? 'the ref is stale: its element has left the page' : 'no snap of this session gave that ref'
      return { problem: `${why}. Take a new snap`, final: true }
    }
    if (css !== undefined && name === undefined && !attempt(() => select([], css)))
      return {
        problem: `this is not valid CSS. ${NESTED_FILTER.test(css) ? NO_NESTING : 'To find by text, use text:NAME'}`,
        final: true,
      }
    let hidden: Element[] = []
    for (const matches of element ? [[element]] : matchTiers(scopes, locator, need)) {
      const shown = matches.filter((each) => isOnScreen(each, need))
      if (shown.length > 0) return { shown, hidden: [] }
      if (hidden.length === 0) hidden = matches
    }
    return { shown: [], hidden }
  }

  #near(locator: Locator, need: Need): string[] {
    const scopes = this.#scopes(locator)
    if (isMiss(scopes)) return []
    const wanted = locator.role ? locator.name! : (locator.css ?? locator.name ?? '')
    if (!locator.role && /[#.[]/.test(locator.css ?? '')) {
      const hooks = queryAll(scopes, '[id],[class],[data-cy],[data-test],[data-testid]').flatMap((element) =>
        [...element.attributes].flatMap(({ name, value }) => {
          if (name === 'class') return [...element.classList].map((each) => `.${each}`)
          return name === 'id' ? [`#${value}`] : /^data-(cy|test)/.test(name) ? [`[${name}=${value}]`] : []
        }),
      )
      return nearest(wanted, [...new Set(hooks)], String).map((hook) => `${hook} is near`)
    }
    const onScreen = (elements: Element[]) => elements.filter((each) => isOnScreen(each, need)).slice(0, 2000)
    const ofKind = onScreen(candidates(scopes, locator, need))
    const near = nearest(wanted, [...new Set([...ofKind, ...onScreen(candidates(scopes, {}, 'any'))])], nameOf)
    if (near.length > 0) return near.map((element) => `${this.#line(element)} is near`)
    return ofKind.slice(0, LISTED).map((element) => `${this.#line(element)} is there`)
  }

  one(locator: Locator, need: Need, explain: boolean): Element | Miss {
    const found = this.all(locator, need)
    if (isMiss(found)) return found
    const { hidden } = found
    const shown = locator.nth ? found.shown : likeliest(inFront(found.shown), locator.name ? need : 'any')
    const { nth } = locator
    const matches = shown.length > 0 ? shown : hidden
    if (matches.length === 0) return { problem: 'nothing matches', evidence: explain ? this.#near(locator, need) : [] }
    if (nth) return matches[nth - 1] ?? { problem: `only ${matches.length} match, so there is no --nth ${nth}` }
    if (shown.length <= 1) return matches[0]!
    const evidence = shown.slice(0, LISTED).map((element) => this.#line(element) + surroundings(element))
    if (shown.length > LISTED) evidence.push(`and ${shown.length - LISTED} more`)
    return { problem: `${shown.length} elements match. Use a ref, --nth N or --in TARGET`, evidence, final: true }
  }
}
