import { hostsOf } from '../../store/dom/structure.ts'
import { breadcrumb, labelOf } from '../../store/dom/text.ts'
import { uniqueSelector } from '../../store/dom/unique-selector.ts'
import type { Finding } from '../diagnosis.ts'
import { describe, isInside, matchesOf, subjectOf, trySelect } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'
import { contentOf } from '../scene/screen.ts'
import { quote } from '../words.ts'

/** The element exists, but where the query does not look: in a shadow root, in a frame, or outside its scope. */
export function outOfReach(scene: Scene): Finding | undefined {
  const { page, sought, isMissing, steps, isLive } = scene
  if (!page || !isMissing || !sought) return undefined
  const common = { category: 'out-of-reach', side: 'test' } as const
  const matches = matchesOf(page, sought)
  const [node] = matches
  if (!node) {
    const foreign = contentOf(scene).elements.find(({ name, inner }) => name === 'iframe' && !inner)
    const source = quote(foreign?.attributes.get('src') ?? '')
    const summary =
      foreign && `it may be in the cross-origin frame ${labelOf(foreign)} ${source}, which a test cannot enter`
    return summary ? { ...common, score: 0.36, summary } : undefined
  }
  const at = { node: node.id }
  const scopeStep = sought.scope ?? steps.findLast(({ name }) => name === 'within')
  const scope = subjectOf(page, scopeStep)
  const host = hostsOf(node).at(-1)
  if (host && !isLive && matches.every((each) => hostsOf(each).length) && !(scope && hostsOf(scope).includes(host))) {
    const way = uniqueSelector(page, node).through.map(({ kind, selector }, i) => {
      const { name } = hostsOf(node)[i]!
      const shortest = name.includes('-') && trySelect(page, name, { pierce: true }).length === 1 ? name : selector
      return `${i ? '.find' : 'cy.get'}(${JSON.stringify(shortest)})${kind === 'shadow' ? '.shadow()' : '.its("0.contentDocument.body")'}`
    })
    const place = host.inner?.kind === 'shadow' ? 'the shadow root of' : 'the frame'
    const summary = `${describe(page, node, 30)} is inside ${place} ${labelOf(host)}, which cy.${sought.step.name} does not enter`
    return { ...common, score: 0.95, summary, at, evidence: [{ text: `reach it through ${way.join('')}` }] }
  }
  if (!scope || matches.some((each) => isInside(each, scope))) return undefined
  return {
    ...common,
    // Among rows, each may or may not have the element, so that another row having it says little.
    score: matches.length > 1 ? 0.4 : sought.scope ? 0.55 : 0.8,
    certain: true,
    summary: `${describe(page, node, 30)} is outside ${describe(page, scope, 30)}, to which step ${scopeStep!.n} narrowed the search`,
    at,
    evidence: [{ text: `it is at ${breadcrumb(node)}` }],
  }
}
