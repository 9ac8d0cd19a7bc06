import { isDeepStrictEqual } from 'node:util'
import { SERVER, type Format } from './format.ts'
import { renewed, type Launch } from './launch.ts'

type Table = Record<string, unknown>

/** What a file needs. `text` is its new content. */
export type Change =
  | { state: 'add' | 'update'; text: string; launch?: Launch }
  | { state: 'unchanged' | 'custom' }
  | { state: 'failed'; reason: string; launch?: Launch }

const isTable = (value: unknown): value is Table => typeof value === 'object' && !!value && !Array.isArray(value)

/** Plans the edit of an editor's file. It throws unless the result reads as the old content plus our entry. */
export function register(original: string, format: Format, key: string, wanted: Launch): Change {
  const bom = original.startsWith('\ufeff') ? '\ufeff' : ''
  const before = original.slice(bom.length)
  // The copy gives plain objects, whichever prototype the parser chose.
  const read = (text: string) => structuredClone(format.parse(text))
  const config = read(before)
  if (!isTable(config)) throw new Error('it does not hold an object')
  const { [key]: servers = {} } = config
  if (!isTable(servers)) throw new Error(`its ${key} is not an object`)

  const entry = servers[SERVER]
  const launch = entry === undefined ? wanted : renewed(entry, wanted)
  if (!launch) return { state: 'custom' }
  const expected = { ...config, [key]: { ...servers, [SERVER]: { ...(entry as Table), ...launch } } }
  if (isDeepStrictEqual(config, expected)) return { state: 'unchanged' }

  const state = entry === undefined ? 'add' : 'update'
  const after = format[state](before, key, launch)
  if (!isDeepStrictEqual(read(after), expected)) throw new Error(`it has ${key} or ${SERVER} twice`)
  return { state, text: bom + after, launch }
}
