import { labelOf, shownText } from '../store/dom/text.ts'
import { isVisible } from '../store/dom/visibility.ts'
import { ancestors, isElement, walk, type PageNode } from '../trace/dom/node.ts'
import { joinWords, listOf } from '../trace/text.ts'
import type { Evidence, Maybe } from './diagnosis.ts'
import { describe, hasOwnName, isInside, labelsIn, startTag, subjectOf } from './scene/elements.ts'
import type { Scene } from './scene/scene.ts'
import { contentOf, emptyContainers, isSiteFrame, loaderOf } from './scene/screen.ts'
import { quote } from './words.ts'

const SHOWN_TEXT = 260

/** On a page with much text, the part around what the test last had in hand. */
function regionOf(scene: Scene, root: PageNode, scope: PageNode | undefined): PageNode {
  const page = scene.page!
  const anchor = scene.subjectNode ?? scope ?? subjectOf(page, scene.action)
  if (!anchor || labelsIn(page).has(root)) return root
  const region = [anchor, ...ancestors(anchor)].findLast((node) => labelsIn(page).has(node))
  return region && !isInside(root, region) ? region : root
}

/** Where the page is, and what it shows and holds. */
export function pageContent(scene: Scene): Maybe<Evidence>[] {
  const { page, isMissing, sought, subjectNode } = scene
  const { root, elements } = contentOf(scene)
  if (!page || !root) return []
  const scope = subjectOf(page, sought?.scope)
  const region = regionOf(scene, root, scope)
  const skipFrame = (node: PageNode) => (region === root && isSiteFrame(page, node) ? '' : undefined)
  const text = shownText(page, region, SHOWN_TEXT, skipFrame).replace(/\s*\n\s*/g, ' | ')
  const named = elements.filter((node) => hasOwnName(node) || node.attributes.get('class')).slice(0, 500)
  const inRoot = named.filter((node) => node !== root && isInside(node, root) && isVisible(page, node))
  const labels = new Set([...inRoot.filter(hasOwnName), ...inRoot].map(labelOf))
  const inScope = scope ? [...walk(scope)].slice(1, 200).filter(isElement) : []
  const [empty, loader] = [emptyContainers(scene), loaderOf(scene)]
  const language = page.document.children.find(({ name }) => name === 'html')?.attributes.get('lang')
  const { width, height } = page.document
  const place = joinWords(
    `page ${scene.url(page.url)}`,
    language && !language.startsWith('en') && `(lang ${language})`,
    isMissing && width && `at ${width}x${height}`,
    region !== root && `in ${labelOf(region)}`,
  )
  return [
    loader && loader !== subjectNode && { text: `still loading: ${describe(page, loader)}`, node: loader.id },
    isMissing &&
      scope && {
        text: `searched in ${describe(page, scope, 120)}, which holds ${listOf([...new Set(inScope.map(startTag))], 4) || 'no element'}`,
        node: scope.id,
      },
    { text: `${place} shows ${text ? quote(text, SHOWN_TEXT) : 'no text'}` },
    isMissing && empty.length && { text: `empty: ${listOf(empty.map(labelOf), 3)}` },
    isMissing && !scope && labels.size && { text: `it has ${listOf([...labels], 8)}` },
    scene.state.online === false && { text: 'the browser is offline' },
  ]
}
