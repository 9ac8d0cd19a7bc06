import { nearest } from '../../store/dom/structure.ts'
import { labelOf, shortText } from '../../store/dom/text.ts'
import { hiddenBy, isVisible } from '../../store/dom/visibility.ts'
import { isElement, type PageNode } from '../../trace/dom/node.ts'
import { hasOwnName, isInside, labelsIn, namesOf } from './elements.ts'
import { elementsOf, once } from './scene.ts'

const FRAME_ROLES = /^(?:banner|navigation|contentinfo|search)$/
const LOADER = /spinner|loading|loader|skeleton|busy|shimmer|progress|splash/i
const LOADING_TEXT = /^(?:loading|please wait|one moment|fetching|saving|searching|processing|sending|uploading)\b/i
const ALARM = /error|invalid|danger|warning|problem|fail|alert|text-(?:red|destructive)/i
const APOLOGY =
  /went wrong|try again|(?:could not|couldn.t|unable to|failed to) \w|\bunavailable|not (?:allowed|authori[sz]ed)|has expired/i
const NOTICE = /toast|snackbar|notice|notification|flash|feedback|empty|no-?results/i
/** Containers that are empty on a healthy page. */
const STANDBY = /portal|modal|overlay|backdrop|toast|dialog|tooltip|popover|error|alert|announcer|spacer|divider/i
const CONTAINER = /^(?:ul|ol|tbody|table|div|section|main|select|dl)$/

const sectionAround = nearest((_, { name }) => /^(?:main|section|article|form|dialog)$/.test(name))
export const isSiteFrame = nearest(
  (page, { name, attributes, parent }) =>
    name === 'nav' ||
    FRAME_ROLES.test(attributes.get('role') ?? '') ||
    (/^(?:header|footer|aside)$/.test(name) && !sectionAround(page, parent!)),
)

/** The elements of this page in particular: not the header, menus and footer that every page has. */
export const contentOf = once((scene) => {
  const own = elementsOf(scene).filter((node) => !isSiteFrame(scene.page!, node))
  const main = own.find(({ name, attributes }) => name === 'main' || attributes.get('role') === 'main')
  return { root: main ?? own.find(({ name }) => name === 'body'), elements: own }
})

export const looksBusy = (node: PageNode, text = '') =>
  node.attributes.get('aria-busy') === 'true' ||
  node.attributes.get('role') === 'progressbar' ||
  LOADER.test(namesOf(node)) ||
  LOADING_TEXT.test(text)

/** A spinner or the like that is on screen. */
export const loaderOf = once((scene) => {
  const { page } = scene
  return contentOf(scene).elements.find((node) => looksBusy(node, labelsIn(page!).get(node)) && isVisible(page!, node))
})

/** Named containers with nothing in them, which the app was probably going to fill. */
export const emptyContainers = once((scene) =>
  contentOf(scene).elements.filter(
    (node) =>
      CONTAINER.test(node.name) &&
      (hasOwnName(node) || /^(?:ul|ol|tbody|main|select)$/.test(node.name)) &&
      !node.inner &&
      !STANDBY.test(namesOf(node)) &&
      node.children.every((child) => !isElement(child) && (child.kind !== 'text' || !child.text.trim())) &&
      !node.attributes.has('aria-live') &&
      !/^(?:alert|status)$/.test(node.attributes.get('role') ?? '') &&
      !hiddenBy(scene.page!, node),
  ),
)

/** Such as `cart.emptyTitle`, which an app shows when it lacks its translations. */
const TEXT_KEY = /^[a-z][\w-]+(?:[.:][a-z][\w-]+)+$/i

export const showsTextKeys = once((scene) =>
  elementsOf(scene).some(
    (node) =>
      /^(?:button|label|h[1-6]|th|legend)$/.test(node.name) && TEXT_KEY.test(labelsIn(scene.page!).get(node) ?? ''),
  ),
)

export interface Message {
  node: PageNode
  text: string
  /** It is marked as an error or a warning. */
  isAlarm: boolean
  /** It came after the last action began. */
  isNew: boolean
}

/** The alerts, toasts, dialogs and field errors on screen, the most telling first. */
export const messagesOf = once((scene): Message[] => {
  const { page, action } = scene
  const messages: Message[] = []
  for (const node of elementsOf(scene)) {
    const isApology = node.children.length === 1 && APOLOGY.test(node.children[0]!.text.slice(0, 200))
    if (
      (!node.attributes.size && !isApology) ||
      /^(?:html|body|form|input|select|a|button|label|code)$/.test(node.name)
    )
      continue
    const role = node.name === 'dialog' ? 'dialog' : (node.attributes.get('role') ?? '')
    const isAlarm = isApology || role.startsWith('alert') || ALARM.test(namesOf(node))
    const isNotice = /^(?:status|dialog)$/.test(role) || node.attributes.has('aria-live') || NOTICE.test(namesOf(node))
    if ((!isAlarm && !isNotice) || !labelsIn(page!).has(node) || !isVisible(page!, node)) continue
    if (messages.length && isInside(node, messages.at(-1)!.node)) continue
    const text = shortText(page!, node, 140)
    const before = action && scene.pageAt(action.n - 1)
    const old = before?.documentKey === page!.documentKey ? before.nodes.get(node.id) : undefined
    const isNew = !!before && (!old || !!hiddenBy(before, old) || shortText(before, old, 140) !== text)
    if (text && (isAlarm || isNew || !isSiteFrame(page!, node))) messages.push({ node, text, isAlarm, isNew })
    if (messages.length === 20) break
  }
  const weight = ({ isAlarm, isNew }: Message) => Number(isNew) * 2 + Number(isAlarm)
  return messages.sort((a, b) => weight(b) - weight(a))
})

export const messageEvidence = ({ node, text }: Message) => ({
  text: `on screen: ${labelOf(node)} ${JSON.stringify(text)}`,
  node: node.id,
})
