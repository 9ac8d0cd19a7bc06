import { nameOf, roleOf } from '../../store/dom/aria.ts'
import { isDisabled, isToggle, valueOf } from '../../store/dom/fields.ts'
import { hostsOf } from '../../store/dom/structure.ts'
import { breadcrumb, labelOf, shortText } from '../../store/dom/text.ts'
import { hiddenBy, isVisible } from '../../store/dom/visibility.ts'
import { openingTag } from '../../trace/dom/html.ts'
import type { PageNode } from '../../trace/dom/node.ts'
import { clip } from '../../trace/text.ts'
import type { Moment } from './moment.ts'

const MAX_TEXT = 200
const MAX_ATTRIBUTE = 120

/** Such as `the shadow root of x-card, in the frame iframe#pay`. Undefined in the top document. */
const enclosure = (node: PageNode) =>
  hostsOf(node)
    .reverse()
    .slice(0, 5)
    .map((host) => `${host.inner?.kind === 'shadow' ? 'the shadow root of' : 'the frame'} ${labelOf(host)}`)
    .join(', in ') || undefined

export function elementJson({ page, events, step }: Moment, node: PageNode) {
  const end = events.findLast((event) => event.type === 'step-end' && event.n === step)
  const facts = end?.type === 'step-end' ? end.subject?.elements.find((each) => each.node === node.id) : undefined
  const visible = isVisible(page, node)
  const culprit = visible
    ? undefined
    : facts?.hiddenBy
      ? page.nodes.get(facts.hiddenBy.node ?? 0)
      : hiddenBy(page, node)
  return {
    node: node.id,
    breadcrumb: breadcrumb(node),
    inside: enclosure(node),
    tag: node.name,
    attributes: Object.fromEntries(node.attributes),
    role: roleOf(page, node),
    name: nameOf(page, node) || undefined,
    text: shortText(page, node, MAX_TEXT),
    value: valueOf(node),
    checked: isToggle(node) ? !!node.checked : undefined,
    selected: node.name === 'option' ? !!node.selected : undefined,
    focused: page.document.focused === node.id,
    disabled: isDisabled(page, node),
    invalid: !!node.invalid,
    visible,
    hiddenBy: culprit && culprit !== node ? labelOf(culprit) : undefined,
    hiddenReason: facts?.hiddenBy?.reason,
    coveredBy: facts?.coveredBy?.label,
    box: facts?.box,
  }
}

export function elementLines(element: ReturnType<typeof elementJson>): string[] {
  const { text, value, name, checked, hiddenBy: culprit, hiddenReason, coveredBy } = element
  const attributes = new Map(Object.entries(element.attributes).map(([key, each]) => [key, clip(each, MAX_ATTRIBUTE)]))
  const facts = [
    element.visible ? 'visible' : `hidden${culprit ? ` by ${culprit}` : ''}${hiddenReason ? ` (${hiddenReason})` : ''}`,
    coveredBy && `covered by ${coveredBy}`,
    element.disabled && 'disabled',
    element.invalid && 'invalid',
    checked !== undefined && (checked ? 'checked' : 'unchecked'),
    element.selected && 'selected',
    element.focused && 'focused',
    value !== undefined &&
      checked === undefined &&
      `value ${JSON.stringify(value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value)}`,
    text && `text ${JSON.stringify(text)}`,
    name && name !== text && `name ${JSON.stringify(name)}`,
  ]
  return [
    element.breadcrumb + (element.inside ? `, in ${element.inside}` : ''),
    ...(attributes.size ? [`  ${openingTag({ name: element.tag, attributes })}`] : []),
    `  ${facts.filter(Boolean).join(' · ')}`,
  ]
}
