import type { TraceEvent } from '../events.ts'
import { basicCredentials, urlDecoded } from './encodings.ts'
import { holdsDigits, isCookieHeader, isSecretCookie, looksGenerated, secretCookies, secretStart } from './named.ts'
import type { Names } from './named.ts'
import { isSecretField, namesSecretField } from './patterns.ts'
import { isPlain, isUrl, looksRandom } from './shapes.ts'
import type { Span } from './spans.ts'

const MAX_DEPTH = 500

interface Place {
  /** The caller wrote it, as opposed to the app. */
  sent: boolean
  /** It lies in an object with a sensitive name, such as `tokens: { access }`. */
  inSecret?: boolean
  inForm?: boolean
  depth: number
}

/** Finds the secrets that data carries, so that they are known where they later appear with no name. */
export class Learner {
  /** What the last steps said of the element that a `type` would go to. */
  #field: string[] = []

  constructor(
    private readonly names: Names,
    private readonly findPatterns: (text: string) => Span[],
    private readonly add: (value: string, kind?: 'typed') => void,
  ) {}

  event(event: TraceEvent): void {
    if (event.type === 'step') this.#step(event)
    const label = event.type === 'step-end' && event.subject?.elements[0]?.label
    if (label) this.#field = [...this.#field.slice(0, 1), label]
    this.data(
      event,
      event.type === 'request' || event.type === 'step' || (event.type === 'socket' && event.action === 'sent'),
    )
  }

  #step({ name, args }: TraceEvent<'step'>): void {
    const [first, second] = args
    if (typeof first !== 'string') return
    if (name === 'setCookie' && typeof second === 'string') this.#cookie(first, second)
    if (/^(?:get|find|contains)/.test(name)) this.#field = [first]
    if (name === 'type' && this.#field.some((field) => namesSecretField(field, this.names))) this.add(first, 'typed')
  }

  data(value: unknown, sent: boolean): void {
    this.#visit('', value, { sent, depth: 0 })
  }

  /** A match is only learned when it is no ordinary word, since it will be hidden everywhere. */
  text(text: string): void {
    for (const { start, end } of this.findPatterns(text)) {
      const value = text.slice(start, end)
      if (looksRandom(value) || /\d/.test(value)) this.#secret(value)
    }
  }

  #visit(name: string, value: unknown, place: Place): void {
    if (typeof value === 'string') return this.#string(name, value, place)
    const isSensitive = name !== '' && this.names.rate(name) === 'sure'
    if (typeof value === 'number' && isSensitive && holdsDigits(name)) this.add(String(value))
    if (!value || typeof value !== 'object' || place.depth > MAX_DEPTH) return
    const inner = { sent: place.sent, inForm: place.inForm, inSecret: isSensitive, depth: place.depth + 1 }
    if (Array.isArray(value)) {
      let previous: unknown
      for (const item of value) {
        // A name, then its value: the arguments of `setItem`, or an entry of a map.
        const isPair = typeof item === 'string' && item.length >= 16 && typeof previous === 'string'
        if (isPair && this.names.rate(previous as string) === 'sure' && looksGenerated(item)) this.#secret(item)
        this.#visit(name, (previous = item), inner)
      }
      return
    }
    const object = value as Record<string, unknown>
    const held = object.value ?? object.content
    if (typeof held === 'string') {
      if (isSecretField(object, held, this.names)) this.add(held, object.type === 'password' ? 'typed' : undefined)
      if (typeof object.name === 'string' && 'domain' in object) this.#cookie(object.name, held)
    }
    for (const key in object) this.#visit(key, object[key], inner)
  }

  #string(name: string, value: string, place: Place): void {
    if (value.length < 8) return
    const rating = this.names.rate(name)
    if (isCookieHeader(name) && value.includes('=')) {
      for (const { start, end } of secretCookies(value, this.names)) this.#secret(value.slice(start, end))
    } else if (rating === 'sure') {
      const isTrusted = place.sent || this.names.isListed(name)
      const start = secretStart(value, isTrusted)
      if (start >= 0 && (isTrusted || !isPlain(value))) this.#secret(value.slice(start))
      if (isUrl(value)) for (const part of value.split(/[/@:?=&]/).slice(3)) if (looksGenerated(part)) this.add(part)
      if (isUrl(value) && this.names.isListed(name)) this.add(value)
    } else if (rating === 'maybe' || (place.inSecret && !/id$|^(?:name|domain|path)$/i.test(name))) {
      if (looksGenerated(value)) this.#secret(value)
    }

    const inner = { ...place, depth: place.depth + 1 }
    if (/^\s*[[{]\s*["{[]/.test(value)) {
      try {
        return this.#visit(name, JSON.parse(value), inner)
      } catch {
        // It was cut short, or is no JSON.
      }
    }
    if (place.sent && !place.inForm && /^[\w.%[\]-]{1,200}=\S*$/.test(value)) {
      for (const [key, item] of new URLSearchParams(value)) this.#visit(key, item, { ...inner, inForm: true })
    }
    this.text(value)
  }

  #cookie(name: string, value: string): void {
    if (isSecretCookie(name, value, this.names)) this.#secret(value)
  }

  /** A secret, and those inside it. */
  #secret(value: string): void {
    const credentials = /^[A-Za-z\d+/]+=*$/.test(value) && basicCredentials(value)
    const signature = /^(?:eyJ|s(?::|%3A))[^.]*\..*?([^.]+)$/.exec(value.slice(0, 8192))?.[1]
    const parts = credentials
      ? [credentials, credentials.slice(credentials.indexOf(':') + 1) || credentials.slice(0, -1)]
      : []
    for (const part of [value, urlDecoded(value), signature ?? '', ...parts]) this.add(part)
  }
}
