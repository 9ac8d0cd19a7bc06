import { walk, type Page, type PageNode } from '../../trace/dom/node.ts'
import { nearest } from './structure.ts'
import { textOf } from './text.ts'

export const CAN_BE_DISABLED = /^(?:button|input|select|textarea|optgroup|option|fieldset)$/

export const inputType = (node: PageNode) =>
  node.name === 'input' ? node.attributes.get('type')?.toLowerCase() || 'text' : ''

export const isToggle = (node: PageNode) => /^(?:checkbox|radio)$/.test(inputType(node))

const disablesControls = nearest((_, node) => {
  const { parent } = node
  if (!parent?.attributes.has('disabled')) return false
  return (
    parent.name === 'fieldset' &&
    (node.name !== 'legend' || parent.children.find(({ name }) => name === 'legend') !== node)
  )
})

/** As CSS's `:disabled`. */
export function isDisabled(page: Page, node: PageNode): boolean {
  if (!CAN_BE_DISABLED.test(node.name)) return false
  if (node.attributes.has('disabled')) return true
  if (node.name.startsWith('opt')) return node.parent?.name === 'optgroup' && node.parent.attributes.has('disabled')
  return !!disablesControls(page, node)
}

export const selectedOptions = (select: PageNode) => [...walk(select)].filter(({ selected }) => selected)

/** The live value of a form control. Those of a multiple `select` are joined by commas. */
export function valueOf(node: PageNode): string | undefined {
  if (node.name === 'select') return selectedOptions(node).map(valueOf).join(',')
  if (node.name === 'option') return node.attributes.get('value') ?? textOf(node)
  return node.name === 'input' || node.name === 'textarea' ? (node.value ?? '') : undefined
}
