import { isSensitiveName } from '../../trace/sensitive.ts'
import { attribute, htmlName, inputType, inputValue, textareaValue } from './native.ts'

export type SecretKind = 'typed' | 'other'
export type OnSecret = (value: string, kind: SecretKind) => void

const MASK = '[redacted]'
const NOT_ENTERED = /^(?:checkbox|radio|submit|button|reset|image|file|range|color)$/
const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-number|cc-csc/i
/** Tells `data-auth="k3J9x…"` from `data-auth="signed-out"`. */
const TOKEN_LIKE = /^(?=.*\d)\S{12,}$/

/** Masks the secrets in a page, and reports them so that they are hidden elsewhere in the trace too. */
export class Secrets {
  /** Remembered, because "show password" turns one into a text field. */
  readonly #passwordFields = new WeakSet<Element>()
  readonly #sensitiveNames = new Map<string, boolean>()
  readonly #typing = new Map<Element, [value: string, kind: SecretKind]>()

  constructor(private readonly report: OnSecret) {}

  maskValue(field: Element, value: string): string {
    const kind = this.kindOf(field)
    if (!kind || !value) return value
    this.report(value, kind)
    return MASK
  }

  maskAttribute(element: Element, name: string, value: string): string {
    if (name === 'value' || name === 'content') return this.maskValue(element, value)
    if (value.length < 12 || !this.#isSensitive(name) || !TOKEN_LIKE.test(value)) return value
    this.report(value, 'other')
    return MASK
  }

  /** Holds on to what is typed, since a form can be sent and cleared between two captures. */
  noteInput(field: Element): void {
    const kind = this.kindOf(field)
    const name = htmlName(field)
    if (!kind || name === 'meta') return
    const value = name === 'input' ? inputValue(field as HTMLInputElement) : textareaValue(field as HTMLTextAreaElement)
    const [held = ''] = this.#typing.get(field) ?? []
    if (held.startsWith(value)) return
    if (!value.startsWith(held)) this.report(held, kind)
    this.#typing.set(field, [value, kind])
  }

  flush(): void {
    for (const [value, kind] of this.#typing.values()) this.report(value, kind)
    this.#typing.clear()
  }

  /** Undefined for an element whose value is no secret. */
  kindOf(element: Element): SecretKind | undefined {
    const name = htmlName(element)
    if (name === 'input') {
      const type = inputType(element as HTMLInputElement)
      if (type === 'password') this.#passwordFields.add(element)
      if (NOT_ENTERED.test(type)) return undefined
      if (this.#passwordFields.has(element)) return 'typed'
    } else if (name !== 'textarea' && name !== 'meta') return undefined
    const named = ['name', 'id', 'property', 'formcontrolname'].some((key) =>
      this.#isSensitive(attribute(element, key)),
    )
    return named || SECRET_AUTOCOMPLETE.test(attribute(element, 'autocomplete') ?? '') ? 'other' : undefined
  }

  #isSensitive(name: string | null): boolean {
    if (!name) return false
    let sensitive = this.#sensitiveNames.get(name)
    if (sensitive === undefined) {
      if (this.#sensitiveNames.size > 10_000) this.#sensitiveNames.clear()
      this.#sensitiveNames.set(name, (sensitive = isSensitiveName(name)))
    }
    return sensitive
  }
}
