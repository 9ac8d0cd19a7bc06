import { focusedElement } from '../dom/layout.ts'
import type { Miss } from './api.ts'
import { describe } from './locate.ts'
import { squeeze } from './tree.ts'

/** Inputs that show a picker, so their value cannot be typed, with a value that each takes. */
const PICKED: Record<string, string | undefined> = {
  date: '2030-01-31',
  time: '13:45',
  'datetime-local': '2030-01-31T13:45',
  month: '2030-01',
  week: '2030-W05',
  color: '#336699',
  range: 'a number that its min, max and step allow',
}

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
  if (element.localName === 'input' && PICKED[input.type]) {
    // React watches the element's own `value` property, and would take this for no change.
    Reflect.set(doc.defaultView!.HTMLInputElement.prototype, 'value', value, input)
    if (input.value.toLowerCase() !== value.toLowerCase()) {
      return {
        problem: `the ${input.type} field refused that value. Write it as ${PICKED[input.type]}`,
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

/** The browser refuses a form in a bubble that is no part of the page. The result ends the watch, and tells what that said. */
export function watchRefusal(): () => string | undefined {
  const refused = new Set<unknown>()
  const note = ({ target }: Event) => refused.add(target)
  window.addEventListener('invalid', note, true)
  return () => {
    window.removeEventListener('invalid', note, true)
    const field = focusedElement(document) as HTMLInputElement | null
    return refused.has(field) && field!.validationMessage
      ? `${describe(field!)} is invalid: ${field!.validationMessage}`
      : undefined
  }
}
