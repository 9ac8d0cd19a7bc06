import { readFileSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename } from 'node:path'
import type { ParseError } from 'jsonc-parser'
import { messageOf, UserError } from './errors.ts'

const require = createRequire(import.meta.url)

/** A text file as editors save it: UTF-8 with or without a BOM, or the UTF-16 that PowerShell writes. */
export function readTextFile(file: string, maxMegabytes: number): string {
  try {
    const stats = statSync(file)
    if (!stats.isFile()) throw new Error('it is not a file')
    if (stats.size > maxMegabytes * 2 ** 20) throw new Error(`it is larger than ${maxMegabytes} MB`)
    const bytes = readFileSync(file)
    return new TextDecoder({ 0xff: 'utf-16le', 0xfe: 'utf-16be' }[bytes[0] ?? 0]).decode(bytes)
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${messageOf(error)}.`)
  }
}

/** Refuses what was read from a file in an older encoding, whose accents would be misread. */
export function checkEncoding(file: string, text: string): void {
  if (/[\0\ufffd]/.test(text)) throw new UserError(`${basename(file)} is not UTF-8 text. Save it as UTF-8.`)
}

/** A JSON file that people edit, so with comments and trailing commas. Undefined when it holds nothing. */
export function readJsonc(file: string, maxMegabytes = 1): unknown {
  const { parse, printParseErrorCode } = require('jsonc-parser') as typeof import('jsonc-parser')
  const text = readTextFile(file, maxMegabytes)
  const errors: ParseError[] = []
  let value: unknown
  try {
    value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
  } catch {
    throw new UserError(`${basename(file)} is nested too deeply to read.`)
  }
  const [first] = errors
  if (!first) return value
  const line = text.slice(0, first.offset).split(/\r\n?|\n/).length
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&')
  throw new UserError(`${basename(file)}:${line} is not valid JSON: ${problem.toLowerCase()}. Correct that line.`)
}
