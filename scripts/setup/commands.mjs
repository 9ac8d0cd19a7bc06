import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repo = fileURLToPath(new URL('../..', import.meta.url))

/** A step failed, and the message says what to do. */
export class SetupError extends Error {}

export const say = (message) => console.error(`setup: ${message}`)

export const readJson = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined)

/** Runs a program to its end. Its output is returned with `capture`, and shown otherwise. */
export function run(program, args, { env, cwd = repo, capture = false } = {}) {
  const stdio = ['ignore', capture ? 'pipe' : 'inherit', capture ? 'pipe' : 'inherit']
  const result = spawnSync(program, args, { cwd, stdio, encoding: 'utf8', env: { ...process.env, ...env } })
  if (result.status === 0) return result.stdout?.trim()
  const output = result.error?.message ?? `${result.stdout ?? ''}${result.stderr ?? ''}`
  throw new SetupError(`This command failed: ${[program, ...args].join(' ')}\n${output}`.trim())
}

export const node = (args, options) => run(process.execPath, args, options)

export function succeeds(step) {
  try {
    step()
    return true
  } catch (error) {
    if (error instanceof SetupError) return false
    throw error
  }
}

/** On Windows `npm` is a batch file, which only a shell starts, so its script is run directly. */
export function npm(args, options) {
  if (process.platform !== 'win32') return run('npm', args, options)
  const { npm_execpath: caller = '' } = process.env
  const bundled = join(dirname(process.execPath), 'node_modules', 'npm', 'bin', 'npm-cli.js')
  return node([basename(caller) === 'npm-cli.js' ? caller : bundled, ...args], options)
}
