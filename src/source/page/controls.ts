import { TEST_ATTRIBUTES } from '../../trace/dom/label.ts'
import type { SourceLocation } from '../../trace/events.ts'
import type { Tag } from './markup.ts'

export interface Control extends SourceLocation {
  kind: 'field' | 'button' | 'link' | 'dialog' | 'other'
  /** The field's name, or its model. */
  name?: string
  /** Its label, or its text. */
  label?: string
  /** An input's type, or where a link leads. */
  type?: string
  id?: string
  testId?: string
  /** The most stable selector that its source shows. */
  selector?: string
  /** Such as `required` or `minlength 8`. */
  rules?: string[]
}

export interface Form extends SourceLocation {
  selector?: string
  action?: string
  method?: string
  fields: Control[]
  buttons: Control[]
}

const RULE_ATTRIBUTES = ['required', 'minlength', 'maxlength', 'min', 'max', 'pattern']

/** `el-input`, `TextField` and `Form.Item` in one spelling. */
export const plainName = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '')

const FIELD =
  /(?:input|textarea|select|checkbox|radio|radiogroup|picker|autocomplete|field|formcontrol|controller|password)$/
/** As in `ForgotPassword`, which is a form and no field. */
const TASK = /(?:forgot|reset|change|update|new|set|recover)password$/

/** Whether a file holds one field's component, such as `TextInput.vue`. The pages that use it name the field. */
function isFieldFile(file: string): boolean {
  const name = plainName(/([^/.]+)(?:\/index)?\.[^/]*$/.exec(file)?.[1] ?? '')
  return FIELD.test(name) && !TASK.test(name)
}

/** The commonest elements, which only a role can make a control. */
const PLAIN = new Set('div span p li ul ol td th tr img i b h1 h2 h3 h4 label option section template'.split(' '))

function kindOf({ name, attributes }: Tag): Control['kind'] {
  if (PLAIN.has(name) && !attributes.has('role')) return 'other'
  const [tag, role, type] = [plainName(name), attributes.get('role'), attributes.get('type') ?? '']
  if (/(?:button|btn)$/.test(tag) || role === 'button' || (tag === 'input' && /^(?:submit|button|reset)$/.test(type)))
    return 'button'
  if (FIELD.test(tag) && !TASK.test(tag)) return type === 'hidden' ? 'other' : 'field'
  if (/(?:dialog|modal|drawer)$/.test(tag) || role?.endsWith('dialog')) return 'dialog'
  return tag === 'a' || (tag.endsWith('link') && name !== 'link') ? 'link' : 'other'
}

/** The first of these attributes whose value is written out. */
function fixed(tag: Tag | undefined, ...names: string[]): string | undefined {
  for (const name of names) {
    const value = tag?.attributes.get(name)
    if (value && !value.includes('…')) return value
  }
}

function selectorOf(tag: Tag): string | undefined {
  const attribute = [...TEST_ATTRIBUTES, 'id', 'name', 'formcontrolname'].find((name) => fixed(tag, name))
  const value = attribute && fixed(tag, attribute)
  return (
    value &&
    (attribute === 'id' && /^[a-z][\w-]*$/i.test(value) ? `#${value}` : `[${attribute}=${JSON.stringify(value)}]`)
  )
}

const NEAR = 30
const MAX_LOOSE_BUTTONS = 3

function closest(tag: Tag, test: (name: string) => boolean): Tag | undefined {
  for (let [above, up] = [tag.parent, 0]; above && up < NEAR; above = above.parent, up++) {
    if (test(plainName(above.name))) return above
  }
}

/** The text of each label, by the id that it is for or by the wrapper that it shares with its field. */
type Labels = Map<Tag | string | undefined, string>

const wrapperOf = (tag: Tag) => closest(tag, (name) => /form(?:item|field)$/.test(name))

export function controlOf(tag: Tag, file: string, labels: Labels = new Map()): Control {
  const kind = kindOf(tag)
  const id = fixed(tag, 'id')
  const common = { kind, file, line: tag.line, id, testId: fixed(tag, ...TEST_ATTRIBUTES), selector: selectorOf(tag) }
  if (kind !== 'field') {
    const text = kind === 'button' || kind === 'link' ? tag.text.replace(/^[…\s]+$/, '') : ''
    const label = text || fixed(tag, 'aria-label', 'title', 'label', 'value')
    const type = fixed(tag, 'type', 'href', 'to', 'routerlink')
    return { ...common, label, type, selector: common.selector ?? (type === 'submit' ? '[type="submit"]' : undefined) }
  }
  const item = wrapperOf(tag)
  const model = fixed(tag, 'v-model', 'v-model.trim', 'v-model:value', '[(ngmodel)]')?.split('.').at(-1)
  const label = (id && labels.get(id)) || closest(tag, (name) => name === 'label')?.text || (item && labels.get(item))
  const rules = RULE_ATTRIBUTES.filter((name) => (tag.attributes.get(name) ?? 'false') !== 'false').map((name) =>
    name === 'required' ? name : `${name} ${tag.attributes.get(name)}`,
  )
  return {
    ...common,
    name:
      fixed(tag, 'name', 'formcontrolname') ??
      fixed(item, 'name', 'prop') ??
      model ??
      /.*[^…].*/.exec(tag.attributes.get('name') ?? '')?.[0],
    label: label || (fixed(tag, 'label', 'aria-label') ?? fixed(item, 'label') ?? fixed(tag, 'placeholder')),
    type: fixed(tag, 'type') ?? /select|textarea|checkbox|radio/.exec(plainName(tag.name))?.[0],
    rules,
  }
}

/** The controls among some elements, and their forms. Fields that stand in no form count as one form. */
export function controlsIn(tags: Tag[], file: string): { controls: Control[]; forms: Form[] } {
  const labels: Labels = new Map(
    tags
      .filter(({ name }) => /label$/i.test(name))
      .map((tag) => [fixed(tag, 'for', 'htmlfor') ?? wrapperOf(tag), tag.text]),
  )
  const controls = new Map<Tag, Control>()
  for (const tag of tags) {
    if (kindOf(tag) === 'other' && !fixed(tag, ...TEST_ATTRIBUTES)) continue
    const control = controlOf(tag, file, labels)
    // A wrapper such as `<FormField name="email">` and the input in it are one field.
    const wrapper = control.kind === 'field' && closest(tag, (name) => /(?:field|controller)$/.test(name))
    const outer = wrapper && controls.get(wrapper)
    const isNamed = control.selector ?? control.name ?? control.label
    if (outer && outer.kind === 'field') {
      const rules = [...outer.rules!, ...control.rules!]
      Object.assign(outer, Object.fromEntries(Object.entries(control).filter(([, value]) => value)), { rules })
    } else if (isNamed) {
      // An element with nothing to know it by is the inside of a shared component, and its users name it.
      controls.set(tag, control)
    }
  }
  const forms = new Map<Tag | undefined, Form>()
  for (const [tag, control] of controls) {
    if (control.kind !== 'field' && control.kind !== 'button') continue
    const owner = closest(tag, (name) => /(?<!plat|trans)form$/.test(name))
    const form = forms.getOrInsertComputed(owner, () => ({
      file,
      line: (owner ?? tag).line,
      selector: owner && selectorOf(owner),
      action: fixed(owner, 'action'),
      method: fixed(owner, 'method')?.toUpperCase(),
      fields: [],
      buttons: [],
    }))
    form[control.kind === 'field' ? 'fields' : 'buttons'].push(control)
  }
  const loose = forms.get(undefined)
  // With no form around them, only a few buttons can be said to belong to the fields.
  if (loose && loose.buttons.length > MAX_LOOSE_BUTTONS)
    loose.buttons = loose.buttons.filter(({ type }) => type === 'submit')
  return {
    controls: [...controls.values()],
    forms: [...forms]
      .filter(([owner, form]) => owner || (form.fields.length > 0 && !isFieldFile(file)))
      .map(([, form]) => form),
  }
}
