import { isVisible, queryAll, squeeze, type Scope } from './tree.ts'

/** Strings and attribute tests are matched too, so that nothing inside them is taken for a filter. */
const FILTER =
  /\\.|"[^"]*"|'[^']*'|\[[^\]]*\]|:(contains|eq)\(("[^"]*"|'[^']*'|[^)]*)\)|:(visible|first|last)(?![\w-])/g

function narrow(elements: Element[], name: string, argument = ''): Element[] {
  if (name === 'visible') return elements.filter(isVisible)
  if (name === 'contains') {
    const text = squeeze(argument.replace(/^(["'])(.*)\1$/s, '$2'))
    return elements.filter(({ textContent }) => squeeze(textContent ?? '').includes(text))
  }
  const picked = elements.at(name === 'eq' ? Number(argument) : name === 'first' ? 0 : -1)
  return picked ? [picked] : []
}

/** CSS with the filters that Cypress's selectors may have: `:contains`, `:eq`, `:first`, `:last` and `:visible`. It throws on bad CSS. */
export function select(scopes: Scope[], selector: string): Element[] {
  let found: Element[] | undefined
  function follow(css: string): Element[] {
    if (found && !css) return found
    // Tried even with nothing to search, so that bad CSS always shows.
    document.createDocumentFragment().querySelector(found ? `:scope${css}` : css)
    if (!found) return queryAll(scopes, css)
    return /^[\s>]/.test(css)
      ? [...new Set(queryAll(found, `:scope${css}`))]
      : found.filter((element) => element.matches(css))
  }
  let at = 0
  for (const { 0: match, 1: withArgument, 2: argument, 3: plain, index } of selector.matchAll(FILTER)) {
    const name = withArgument ?? plain
    if (!name) continue
    const before = selector.slice(at, index)
    const standsAlone = index === 0 || /[\s>+~]$/.test(before)
    found = narrow(follow(standsAlone ? `${before}*` : before), name, argument)
    at = index + match.length
  }
  return follow(selector.slice(at))
}
