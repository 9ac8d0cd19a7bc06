// What a value looks like, which decides whether it is taken for a secret.
import { isSensitiveName } from '../sensitive.ts'
import { MARKER } from './spans.ts'

/** A word or a short number, which also occurs in text that has nothing to do with the secret. */
export const isPlain = (value: string) =>
  value.length <= 12 && /^(?:\p{L}\p{Ll}*(?:-\p{Ll}+)?|\p{Lu}+|\d{1,7})$/u.test(value)

/** Has a stretch that changes between digits, small letters and capitals more often than a name does. */
export function looksRandom(value: string): boolean {
  return (value.slice(0, 2 ** 16).match(/[\w+/-]{10,}/g) ?? []).some((run) => {
    const sample = run.slice(0, 64)
    const mixes = sample.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0
    const humps = sample.match(/[a-z][A-Z]/g)?.length ?? 0
    if (/^[a-z]*(?:[A-Z][a-z]+)+$/.test(sample) && humps * 3 <= sample.length) return false
    return mixes >= 3 || (mixes + humps) * 5 > sample.length
  })
}

/** What stands where a secret could and says something about a failure: `Bearer undefined`, `"token": "expired"`. */
const STATES =
  /^(?:undefined|null|none|nil|nan|true|false|yes|no|on|off|empty|blank|missing|required|optional|invalid|incorrect|valid|expired|revoked|deleted|failed|error|pending|loading|unknown|unauthori[sz]ed|(?:un)?authenticated|anonymous|enabled|disabled|include|omit|same-origin|text|string|number|boolean|object|hidden|bearer|basic|\[object \w+\]|[*•●]+|[~^v]?\d+\.\d+\.\d+)$/i
const TEMPLATE = /^(?:\$\{.*\}|\{\{.*\}\}|<[\w -]+>|\$[A-Z_]+|%\w+%|:[a-z]+|\*+)$/
const SELECTOR = /^(?:(?:input)?\[[\w-]+[*^$]?=.*\]|(?:input)?[#.@][a-z][a-zA-Z_-]*)$/

export const isUrl = (value: string) => /^[a-z][a-z\d+.-]{1,20}:\/\//i.test(value)
const isPath = (value: string) =>
  /^(?:~|\.{1,2}|[A-Z]:)?[\\/][\w .\\/:*-]*$/.test(value) && !value.split(/[\\/]/).some(looksRandom)

/** Never a secret, under whatever name. */
export const isHarmless = (value: string) =>
  value.length < 3 ||
  value.includes(MARKER) ||
  (value.length < 200 && (STATES.test(value) || TEMPLATE.test(value) || isPath(value)))

/** A message or a label under a sensitive name: `"password": "must be 8 characters"`. */
export function isWording(value: string): boolean {
  if (value.length > 500) return false
  if (SELECTOR.test(value)) return true
  const words = value.trim().split(/\s+/)
  if (words.length === 1) return /^\p{Lu}\p{Ll}+:?$/u.test(value) && isSensitiveName(value)
  const ordinary = words.filter((word) => /^[("'‘“]?(?:\p{L}[\p{Ll}'’-]*|\p{Lu}+|\d{1,3})[)"'’”.,:;!?]*$/u.test(word))
  return ordinary.length >= words.length * 0.7 && !looksRandom(value)
}
