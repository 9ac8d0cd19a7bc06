import { statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { core } from 'zod/mini'
import { messageOf, UserError } from './errors.ts'
import { checkEncoding, readJsonc } from './jsonc.ts'
import { settingsSchema, type IGNORE_TRACKS, type SettingsFile } from './settings-schema.ts'

// Most projects have no settings file, so its libraries are loaded only for one that does.
const require = createRequire(import.meta.url)

const FILE = 'cyscope.config.json'

export const settingsFile = (root: string) => join(root, FILE)

export type IgnoreTrack = (typeof IGNORE_TRACKS)[number]

export interface Settings extends Omit<SettingsFile, '$schema' | 'startCommand' | 'secrets' | 'ignore' | 'retention'> {
  /** The program, then its arguments. */
  startCommand?: string[]
  secrets: { names: string[]; patterns: RegExp[] }
  ignore: { track?: IgnoreTrack; pattern: RegExp }[]
  retention: { runs: number; megabytes: number }
}

const refuse = (problem: string) => new UserError(`${FILE}: ${problem}`)

function keysAt(path: PropertyKey[]): string[] {
  let def = settingsSchema()._zod.def as { shape?: object; innerType?: object; element?: object; valueType?: object }
  const enter = (type: unknown) => void (def = (type as core.$ZodType)._zod.def as typeof def)
  for (const key of path) {
    enter(def.element ?? def.valueType ?? Reflect.get(def.shape!, key))
    if (def.innerType) enter(def.innerType)
  }
  return Object.keys(def.shape!).filter((key) => key !== '$schema')
}

function explain(issue: core.$ZodIssue): string {
  const where = (...more: string[]) => `"${[...issue.path, ...more].join('.')}"`
  const subject = issue.path.length ? where() : 'the file'
  switch (issue.code) {
    case 'unrecognized_keys': {
      const { distance } = require('fastest-levenshtein') as typeof import('fastest-levenshtein')
      const [key = ''] = issue.keys
      const known = keysAt(issue.path)
      const gap = (name: string) => distance(name.toLowerCase(), key.slice(0, 60).toLowerCase())
      const [nearest = ''] = known.toSorted((a, b) => gap(a) - gap(b))
      const isNear = gap(nearest) <= Math.max(2, nearest.length / 2)
      return `unknown key ${where(key)}. ${isNear ? `Did you mean "${nearest}"?` : `The keys are ${known.join(', ')}.`}`
    }
    case 'invalid_type':
      return `${subject} must be of type ${issue.expected}.`
    case 'invalid_value':
      return `${subject} must be one of ${issue.values.join(', ')}.`
    case 'invalid_union':
      return `${subject} must be text${issue.path[0] === 'supportFile' ? ' or false' : ' or a list of texts'}.`
    case 'too_small':
      return `${subject} must ${issue.origin === 'number' ? 'be more than 0' : 'not be empty'}.`
    default:
      return `${subject} is not valid.`
  }
}

function compile(key: string, pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags)
  } catch (error) {
    throw refuse(`"${key}": ${messageOf(error)}.`)
  }
}

function splitCommand(command: string): string[] {
  const { split } = require('shlex') as typeof import('shlex')
  let words: string[]
  try {
    // On Windows a backslash divides folders, and escapes nothing.
    words = split(process.platform === 'win32' ? command.replaceAll('\\', '\\\\') : command)
  } catch (error) {
    throw refuse(`"startCommand": ${messageOf(error)}.`)
  }
  if (!words.length || /^\w+=/.test(words[0]!) || words.some((word) => /^(?:&&?|\|\|?|;|\d?>>?|<)$/.test(word))) {
    throw refuse('"startCommand" is one program, run without a shell. Put the line in a script and use "npm run NAME".')
  }
  return words
}

/** A pattern for a text, however its accents and spaces were typed. */
const literal = (text: string) =>
  [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])]
    .map((form) => form.split(/\s/).map(RegExp.escape).join('\\s'))
    .join('|')

/** A name in any letter case, or a path as it is. */
const browserOf = (text: string) => (/[\\/]/.test(text) ? text : text.toLowerCase()).trim()

function resolve({ browser, startCommand, secrets, ignore = [], retention, ...rest }: SettingsFile): Settings {
  return {
    ...rest,
    ...(browser && { browser: browserOf(browser) }),
    ...(startCommand && { startCommand: typeof startCommand === 'string' ? splitCommand(startCommand) : startCommand }),
    secrets: {
      names: secrets?.names ?? [],
      patterns: (secrets?.patterns ?? []).map((pattern, i) => compile(`secrets.patterns.${i}`, pattern, 'g')),
    },
    ignore: ignore.map(({ track, text, pattern }, i) => {
      if (!text === !pattern) throw refuse(`"ignore.${i}" needs either "text" or "pattern".`)
      return { track, pattern: compile(`ignore.${i}.pattern`, pattern ?? literal(text!), 'i') }
    }),
    retention: { runs: 50, megabytes: 500, ...retention },
  }
}

/** The project's `cyscope.config.json` as it is now, or the defaults. A faulty one is a `UserError`. */
export function readSettings(root: string): Settings {
  const file = settingsFile(root)
  if (!statSync(file, { throwIfNoEntry: false })) return resolve({})
  const parsed = settingsSchema().safeParse(readJsonc(file) ?? {})
  if (!parsed.success) throw refuse(parsed.error.issues.slice(0, 5).map(explain).join(' '))
  checkEncoding(file, JSON.stringify(parsed.data))
  return resolve(parsed.data)
}

/** Whether an `ignore` rule hides this entry: a console line, an error's message, or `METHOD URL STATUS`. */
export const isIgnored = ({ ignore }: Pick<Settings, 'ignore'>, track: IgnoreTrack, text: string) =>
  ignore.some((rule) => (rule.track ?? track) === track && rule.pattern.test(text))
