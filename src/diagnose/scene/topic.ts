import { labelOf } from '../../store/dom/text.ts'
import { keywords } from '../words.ts'
import { labelsIn } from './elements.ts'
import { once } from './scene.ts'
import { contentOf } from './screen.ts'

export const pathOf = (url: string) => url.replace(/^\w+:\/\/[^/]*|[?#].*$/gs, '') || '/'

/** What the failing assertion compared. Cypress also fills these in, with the selector, when it finds nothing. */
export const comparedIn = once(({ error, isMissing, step }) => {
  if (isMissing) return {}
  const given = step && /^(?:should|and|expect value)$/.test(step.name) ? step.args.slice(1).at(-1) : undefined
  return { expected: error.expected ?? given, actual: error.actual }
})

/** The text that the test wanted to see. */
export const wantedText = once((scene) => {
  const { expected } = comparedIn(scene)
  const isAboutText = !scene.says(/to have (?:class|attribute|CSS|id|property|data)|to be '\w+'/)
  const text = scene.isMissing ? scene.sought?.text : isAboutText && expected
  return typeof text === 'string' && !scene.says(/\bnot to\b|\bto not\b/) ? text : undefined
})

/** The words of what the test was after when it failed. */
export const subjectWords = once((scene) => {
  const { sought, subjectNode, chain } = scene
  const aliases = chain.flatMap(({ args }) => args.filter((arg) => typeof arg === 'string' && arg.startsWith('@')))
  return keywords(
    sought?.selector,
    sought?.text,
    wantedText(scene),
    subjectNode && labelOf(subjectNode),
    aliases.join(' '),
  )
})

/** The words of the feature around it: the test's title, the page's path and heading, and what was last acted on. */
export const featureWords = once((scene) => {
  const { page, title, actions } = scene
  const heading = contentOf(scene).elements.find(({ name }) => /^h[12]$/.test(name))
  const targets = actions.slice(-2).map((action) => {
    const { label, node = -1 } = action.subject?.elements[0] ?? {}
    const element = page?.nodes.get(node)
    return `${label ?? ''} ${(element && labelsIn(page!).get(element)) ?? ''}`
  })
  return keywords(title, page && pathOf(page.url), heading && labelsIn(page!).get(heading), ...targets)
})
