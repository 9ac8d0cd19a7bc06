import { messageOf, UserError } from '../../platform/errors.ts'

/** JSON where it reads back as typed, so `007` and `1.10` stay text. Quotes make text of anything. */
function valueOf(text: string): unknown {
  try {
    const value = JSON.parse(text)
    return typeof value === 'number' && String(value) !== text ? text : value
  } catch {
    return text
  }
}

/** Reads `NAME=VALUE` and JSON objects. A value is all that follows the first `=`, commas included. */
export function parsePairs(flag: string, given: string[] = []): Record<string, unknown> {
  const entries = given.flatMap((text): [string, unknown][] => {
    if (text.trimStart().startsWith('{')) {
      try {
        return Object.entries(JSON.parse(text))
      } catch (error) {
        throw new UserError(`${flag} has JSON that does not parse: ${messageOf(error).replace(/, ".*/s, '')}.`)
      }
    }
    const at = text.indexOf('=')
    if (at < 1) throw new UserError(`Write ${flag} NAME=VALUE, once for each value, or give it a JSON object.`)
    return [[text.slice(0, at).trim(), valueOf(text.slice(at + 1))]]
  })
  return Object.fromEntries(entries)
}
