import { isVisible, queryAll, squeeze, type Scope } from './tree.ts'

/** Strings and attribute tests are matched too, so that nothing inside them is taken for a filter or a comma. */
const TOKEN =
  /\\.|"[^"]*"|'[^']*'|\[[^\]]*\]|:(contains|eq)\(("[^"]*"|'[^']*'|[^)]*)\)|:(visible|first|last)(?![\w-])|[(),\s>+~]/g

function narrow(elements: Element[], name: string, argument = ''): Element[] {
  if (name === 'visible') return elements.filter(isVisible)
  if (name === 'contains') {
    const text = squeeze(argument.replace(/^(["'])(.*)\1$/s, '$2'))
    return elements.filter(({ textContent }) => squeeze(textContent ?? '').includes(text))
  }
  const picked = elements.at(name === 'eq' ? Number(argument) : name === 'first' ? 0 : -1)
  return picked ? [picked] : []
}

/** Tried even with nothing to search, so that bad CSS always shows. */
const checkSyntax = (css: string) => document.createDocumentFragment().querySelector(css)

/** The tokens outside all brackets. A filter inside brackets is left to the browser, which refuses it. */
function outerTokens(selector: string): RegExpExecArray[] {
  let depth = 0
  return [...selector.matchAll(TOKEN)].filter(([token]) => {
    if (token === '(') depth++
    if (token === ')') depth--
    return depth === 0
  })
}

/** An element's own search does not reach its siblings. */
function besides(element: Element, css: string): Element[] {
  const parent = element.parentElement
  return parent ? queryAll([parent], `:scope > :nth-child(${[...parent.children].indexOf(element) + 1})${css}`) : []
}

/** What `css` selects when it goes on from the elements, as ` > b`, ` + input` and `.open a` do. */
function follow(elements: Element[], css: string): Element[] {
  checkSyntax(`:scope${css}`)
  const combinator = outerTokens(css).find(([token]) => /^[\s>+~]/.test(token))?.index ?? css.length
  const [own, rest] = [css.slice(0, combinator), css.slice(combinator)]
  const kept = own ? elements.filter((element) => element.matches(own)) : elements
  if (!rest) return kept
  const isSibling = /^\s*[+~]/.test(rest)
  return [...new Set(isSibling ? kept.flatMap((each) => besides(each, rest)) : queryAll(kept, `:scope${rest}`))]
}

function selectOne(scopes: Scope[], selector: string): Element[] {
  let found: Element[] | undefined
  function next(css: string) {
    if (found) return follow(found, css)
    checkSyntax(css)
    return queryAll(scopes, css)
  }
  let at = 0
  for (const { 0: match, 1: withArgument, 2: argument, 3: plain, index } of outerTokens(selector)) {
    const name = withArgument ?? plain
    if (!name) continue
    const before = selector.slice(at, index)
    const standsAlone = index === 0 || /[\s>+~]$/.test(before)
    found = narrow(next(standsAlone ? `${before}*` : before), name, argument)
    at = index + match.length
  }
  return next(selector.slice(at))
}

const inPageOrder = (a: Element, b: Element) => (a.compareDocumentPosition(b) & a.DOCUMENT_POSITION_FOLLOWING ? -1 : 1)

/** CSS with the filters that Cypress's selectors may have: `:contains`, `:eq`, `:first`, `:last` and `:visible`. It throws on bad CSS. */
export function select(scopes: Scope[], selector: string): Element[] {
  const tokens = outerTokens(selector)
  const commas = tokens.filter(([token]) => token === ',').map(({ index }) => index)
  if (commas.length === 0 || !tokens.some(([token]) => token.startsWith(':'))) return selectOne(scopes, selector)
  const parts = [-1, ...commas].map((start, index) => selector.slice(start + 1, commas[index]).trim())
  return [...new Set(parts.flatMap((part) => selectOne(scopes, part)))].sort(inPageOrder)
}
