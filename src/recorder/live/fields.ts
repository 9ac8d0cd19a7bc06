import type { Miss } from './api.ts'
import { squeeze } from './tree.ts'

/** Inputs that show a picker, so their value cannot be typed. */
const PICKED = /^(?:date|time|datetime-local|month|week|color|range)$/

function announce(element: Element): void {
  const { Event } = element.ownerDocument.defaultView!
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }))
  element.dispatchEvent(new Event('change', { bubbles: true }))
}

export function startFill(element: HTMLElement, value: string): { type: boolean } | Miss {
  const input = element as HTMLInputElement
  const doc = element.ownerDocument
  if (input.type === 'number' && Number.isNaN(Number(value)))
    return { problem: 'the field takes only a number', final: true }
  element.focus()
  if (element.localName === 'input' && PICKED.test(input.type)) {
    // React watches the element's own `value` property, and would take this for no change.
    Reflect.set(doc.defaultView!.HTMLInputElement.prototype, 'value', value, input)
    if (input.value.toLowerCase() !== value.toLowerCase()) {
      return {
        problem: `the ${input.type} field refused that value. Write dates and times as 2030-01-31T13:45`,
        final: true,
      }
    }
    announce(element)
    return { type: false }
  }
  // The keys would go to whatever has the focus instead.
  if (!element.contains((element.getRootNode() as Document).activeElement))
    return { problem: 'the field does not take the focus' }
  if (element.isContentEditable) doc.getSelection()?.selectAllChildren(element)
  else input.select()
  return { type: true }
}

export function selectOptions(select: HTMLSelectElement, wanted: string[]): { chosen: string[] } | Miss {
  const options = [...select.options]
  const labelOf = (option: HTMLOptionElement) => squeeze(option.label)
  if (wanted.length > 1 && !select.multiple)
    return { problem: 'it takes one option. Quote a label that has spaces', final: true }
  const chosen: HTMLOptionElement[] = []
  for (const text of wanted) {
    const option =
      options.find((each) => labelOf(each) === squeeze(text)) ??
      options.find((each) => each.value === text) ??
      options.find((each) => labelOf(each).toLowerCase() === squeeze(text).toLowerCase())
    if (!option || option.matches(':disabled')) {
      const listed = options.slice(0, 20).map((each) => JSON.stringify(labelOf(each)))
      const problem = `option ${JSON.stringify(text)} is ${option ? 'disabled' : 'missing'}`
      return { problem, evidence: [`has ${listed.join(', ')}${options.length > 20 ? `, … of ${options.length}` : ''}`] }
    }
    chosen.push(option)
  }
  select.focus()
  for (const option of options) option.selected = chosen.includes(option)
  announce(select)
  return { chosen: chosen.map(labelOf) }
}
