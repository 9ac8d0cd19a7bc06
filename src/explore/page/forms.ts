import { actsAlone, GOES_ON, PAGE_NUMBER } from '../values.ts'
import type { Control, Field } from './api.ts'
import { hasHandler, isWatched, listensTo } from './handlers.ts'

const RULES = ['min', 'max', 'step', 'minlength', 'maxlength', 'pattern'] as const
/** How far above a field its button is looked for, where there is no `<form>`. */
const MAX_LEVELS = 4
const SENDS =
  /submit|save|send|add|create|sign|log ?in|register|subscribe|apply|search|find|\bgo\b|continue|next|update|post|join|book|calc|convert|invite|confirm|check|\bok\b/i

export function fieldOf(element: Element, name: string): Field {
  const input = element as HTMLInputElement
  const isToggle = /^(?:checkbox|radio)$/.test(input.type)
  const type = element.localName === 'input' ? input.type : element.localName === 'select' ? 'select' : 'textarea'
  const attributes = ['name', 'id', 'placeholder', 'autocomplete', 'inputmode'].map((key) => element.getAttribute(key))
  const select = type === 'select' ? (element as HTMLSelectElement) : undefined
  const chosen = select?.value ? select.selectedOptions[0]?.label.trim() : ''
  const field: Field = {
    type,
    words: [name, ...attributes]
      .join(' ')
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .replace(/[_\s]+/g, ' ')
      .toLowerCase(),
    value: (isToggle ? (input.checked ? 'on' : '') : select ? chosen : (input.value ?? element.textContent)) ?? '',
    placeholder: input.placeholder ?? '',
    required: input.required || element.ariaRequired === 'true' || /\*\s*$|^\*|\(required\)/i.test(name),
    valid: input.validity?.valid ?? true,
    rules: Object.fromEntries(
      RULES.flatMap((key) => (element.hasAttribute(key) ? [[key, element.getAttribute(key)]] : [])),
    ),
    options:
      select &&
      [...select.options]
        .filter((option) => option.value && !option.matches(':disabled'))
        .slice(0, 20)
        .map((option) => option.label.trim()),
    allOption: /^(?:all|any\w*)\b.*/i.exec(select?.options[0]?.label.trim() ?? '')?.[0],
    hearsKeys: /^(?:text|textarea|search|tel|url)$/.test(type) && listensTo(element, 'keydown', 'keyup'),
    group: input.type === 'radio' ? input.name : undefined,
  }
  field.unheard = actsAlone(field) && !input.form && !isWatched(element) && !hasHandler(element)
  return field
}

/** The Next of a table's pager sends none of the filters above it. */
const turnsTable = (button: Element, name: string) =>
  GOES_ON.test(name) &&
  (!!button.closest('[class*=pagina i],[class*=pager i],[aria-label*=pagina i]') ||
    (!!document.querySelector('table,[role=grid]') && PAGE_NUMBER.test(button.parentElement?.textContent ?? '')))

/** Gives each button the fields that it sends: those of its `<form>`, or else those that stand with it. */
export function joinForms(controls: Map<Element, Control>): void {
  const formOf = (element: Element) => (element as HTMLInputElement).form
  const buttons = [...controls].filter(
    ([each, { kind, name }]) => kind === 'button' && (formOf(each) || !turnsTable(each, name)),
  )
  const submits = (element: Element) => /^(?:submit|image)$/.test((element as HTMLButtonElement).type)
  const senders = new Map<Element, typeof buttons>()
  function sendersIn(outer: Element, form: HTMLFormElement | null) {
    if (!senders.has(outer)) {
      const inside = buttons.filter(([each]) => (form ? formOf(each) === form : !formOf(each) && outer.contains(each)))
      const real = form ? inside.filter(([each]) => submits(each)) : []
      const named = inside.filter(([, { name }]) => SENDS.test(name))
      senders.set(
        outer,
        real.length > 0 ? real : named.length > 0 ? named.slice(0, 3) : inside.length === 1 ? inside : [],
      )
    }
    return senders.get(outer)!
  }
  for (const [element, control] of controls) {
    if (!control.field) continue
    const form = formOf(element)
    let found = form ? sendersIn(form, form) : []
    let outer = form ? null : element.parentElement
    for (let level = 0; outer && found.length === 0 && level < MAX_LEVELS; level++, outer = outer.parentElement) {
      found = sendersIn(outer, null).filter(
        ([each]) =>
          element.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING &&
          (each.closest('li,tr,article') ?? outer!).contains(element),
      )
      if (outer.matches('li,tr,main,section,dialog,header,nav,body')) break
    }
    if (!form && actsAlone(control.field))
      found = found.filter(([, { name }]) => /search|find|\bgo\b|filter|sort|apply/i.test(name))
    for (const [button, sender] of form ? found : found.slice(0, 1)) {
      const checked = !!form && submits(button) && !form.noValidate && !(button as HTMLButtonElement).formNoValidate
      ;(sender.form ??= { fields: [], checked }).fields.push(control.key)
    }
  }
}
