import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import type { Page, PageNode } from '../../trace/dom/node.ts'
import { roleOf } from './aria.ts'
import { isDisabled, isToggle, selectedOptions, valueOf } from './fields.ts'
import { textOf } from './text.ts'
import { isVisible } from './visibility.ts'

export const MAX_TEXT = 160
/** Roles that say nothing that their content does not. */
const SILENT = /^(?:rowgroup|paragraph|caption)$/
const ARIA_STATES = ['checked', 'selected', 'pressed', 'expanded', 'invalid', 'busy', 'current']

const testIdOf = ({ attributes }: PageNode) => TEST_ATTRIBUTES.find((name) => attributes.has(name))

/** What an element's line in the outline starts with. Undefined when it gets no line. */
export function headingOf(page: Page, node: PageNode): string | undefined {
  const role = roleOf(page, node)
  if (role && !SILENT.test(role)) return role
  return testIdOf(node) || /^(?:i?frame|canvas|video)$/.test(node.name) ? node.name : undefined
}

function statesOf(page: Page, node: PageNode): string[] {
  const { attributes } = node
  const states = {
    checked: node.checked && isToggle(node),
    selected: node.selected,
    disabled: isDisabled(page, node) || attributes.get('aria-disabled') === 'true',
    readonly: attributes.has('readonly'),
    required: attributes.has('required'),
    invalid: node.invalid && !!valueOf(node),
    modal: node.topLayer && node.name === 'dialog',
    focused: page.document.focused === node.id,
    'not visible': !isVisible(page, node),
  }
  const aria = ARIA_STATES.filter((state) => !/^(?:false|)$/.test(attributes.get(`aria-${state}`) ?? ''))
  return [...new Set([...Object.entries(states).flatMap(([state, on]) => (on ? state : [])), ...aria])]
}

/** Its value, its states and how to select it. */
export function detailsOf(page: Page, node: PageNode, role: string): string[] {
  const { attributes } = node
  const testId = testIdOf(node)
  const isField = !isToggle(node) && role !== 'button' && role !== 'option'
  const value = isField && (node.name === 'select' ? selectedOptions(node).map(textOf).join(', ') : valueOf(node))
  const states = statesOf(page, node)
  return [
    value && `= ${JSON.stringify(value.length > MAX_TEXT ? `${value.slice(0, MAX_TEXT)}…` : value)}`,
    states.length > 0 && `(${states.join(', ')})`,
    testId ? `[${testId}=${attributes.get(testId)}]` : attributes.get('id') && `#${attributes.get('id')}`,
  ].filter((detail): detail is string => !!detail)
}
