import { UserError } from '../../platform/errors.ts'
import type { Step } from '../step.ts'
import { flagsOf, usageOf, verbs, type Verb } from '../verbs/index.ts'
import { Substitution, type Values } from './params.ts'
import { Scanner, SyntaxFault } from './scanner.ts'

export const MAX_STEPS = 10_000
const MAX_SOURCE_LENGTH = 2_000_000

export const HTTP_METHOD = /^(?:get|head|post|put|patch|delete|options)$/i

/** What people type first, coming from other tools. */
const SYNONYMS: Record<string, string> = {
  goto: 'open',
  visit: 'open',
  navigate: 'open',
  snapshot: 'snap',
  evaluate: 'eval',
}

function readVerb(scanner: Scanner): string {
  const first = scanner.word()
  const word = first.text.toLowerCase()
  const afterFirst = scanner.offset
  const names = [...verbs.keys()]
  const kinds = names.filter((name) => name.startsWith(`${word} `))
  if (kinds.length > 0 && scanner.hasWord()) {
    const pair = `${word} ${scanner.word().text.toLowerCase()}`
    if (verbs.has(pair)) return pair
    scanner.offset = afterFirst
  }
  const name = Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word]! : word
  if (verbs.has(name)) return name
  const known = kinds.length > 0 ? kinds : [...new Set(names.map((each) => each.split(' ')[0]))]
  throw new SyntaxFault(`This is not a step. Use one of: ${known.join(', ')}.`, first.offset)
}

function readFlag(scanner: Scanner, step: Step, verb: Verb, values: Substitution): void {
  const word = scanner.word()
  const [, given = '', inline] = /^--([^=]*)(?:=(.*))?$/s.exec(word.text)!
  const name = given.toLowerCase()
  const flags = flagsOf(verb)
  if (!Object.hasOwn(flags, name)) {
    throw new SyntaxFault(`Unknown flag; quote it if it is a value. Usage: ${usageOf(step.verb)}`, word.offset)
  }
  const placeholder = flags[name]
  if (placeholder ? inline === undefined && !scanner.hasWord() : inline !== undefined) {
    throw new SyntaxFault(`--${name} takes ${placeholder || 'no value'}.`, word.offset)
  }
  const value = placeholder ? values.text(inline === undefined ? scanner.word() : { ...word, text: inline }) : true
  if ((placeholder === 'N' || placeholder === 'MS') && !/^\d{1,7}$/.test(String(value))) {
    throw new SyntaxFault(`--${name} takes a whole number.`, word.offset)
  }
  step.flags = { ...step.flags, [name]: value }
}

function readStep(scanner: Scanner, given: Values): Step {
  const start = scanner.offset
  const step: Step = { verb: readVerb(scanner), args: [] }
  const verb = verbs.get(step.verb)!
  const values = new Substitution(given)
  const wanted = verb.args ? verb.args.split(' ') : []
  const last = wanted.length - 1
  while (scanner.hasWord()) {
    if (/^--[a-z]/i.test(scanner.source.slice(scanner.offset, scanner.offset + 3))) {
      readFlag(scanner, step, verb, values)
    } else if (verb.rest === 'code' && step.args.length === last) {
      step.args.push(values.code(scanner.code(Object.keys(flagsOf(verb)))))
    } else {
      const word = scanner.word()
      const isMethod = verb.flags?.method && step.args.length === 0 && !word.quoted && HTTP_METHOD.test(word.text)
      if (isMethod) step.flags = { ...step.flags, method: word.text.toUpperCase() }
      else if (step.args.length <= last || verb.rest === 'list') step.args.push(values.text(word))
      else if (verb.rest === 'text') step.args[last] += ` ${values.text(word)}`
      else throw new SyntaxFault(`One word too many; is a ; missing? Usage: ${usageOf(step.verb)}`, word.offset)
    }
  }
  if (Object.keys(values.envUsed).length > 0) step.env = values.envUsed
  const missing = wanted[step.args.length]
  const problem = missing && !missing.startsWith('[') ? `${missing} is missing.` : verb.check?.(step)
  if (problem) throw new SyntaxFault(`${problem} Usage: ${usageOf(step.verb)}`, start)
  return step
}

/** Parses all of `source`, or throws a `UserError` that names the line and column. `file` names a flow. */
export function parseSteps(source: string, { file, ...values }: Values & { file?: string } = {}): Step[] {
  if (source.length > MAX_SOURCE_LENGTH) {
    throw new UserError(`${file ?? 'The text of the steps'} is over ${MAX_SOURCE_LENGTH} characters. Split it up.`)
  }
  const scanner = new Scanner(source)
  const steps: Step[] = []
  const place = { line: 1, lineStart: 0, offset: 0 }
  function moveTo(offset: number) {
    for (const end of source.slice(place.offset, offset).matchAll(/\r\n?|\n/g)) {
      place.line++
      place.lineStart = place.offset + end.index + end[0].length
    }
    place.offset = offset
  }
  try {
    while (scanner.nextStep()) {
      if (steps.length === MAX_STEPS) throw new SyntaxFault(`The limit is ${MAX_STEPS} steps.`, scanner.offset)
      moveTo(scanner.offset)
      steps.push({ ...readStep(scanner, values), ...(file && { origin: `${file}:${place.line}` }) })
    }
    return steps
  } catch (error) {
    if (!(error instanceof SyntaxFault)) throw error
    moveTo(error.offset)
    // The line itself is not shown, since it may hold a password.
    const where = `line ${place.line}, column ${error.offset - place.lineStart + 1}`
    throw new UserError(`${file ? `${file}, ` : 'Steps, '}${where}: ${error.message} No step was run.`)
  }
}
