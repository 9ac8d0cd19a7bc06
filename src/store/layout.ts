import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, messageOf, UserError } from '../platform/errors.ts'
import { isOutOfRoom, namesIn, remove } from './files.ts'

export const STORE_FOLDER = '.cyscope'
/** Of the folder in which an import is put together. One that stays was left by a killed process. */
export const IMPORT_PREFIX = 'import-'

export const isRunId = (text: string) => /^r[1-9]\d{0,14}$/.test(text)
export const runNumber = (runId: string) => Number(runId.slice(1))

export const projectOf = (runDir: string) => join(runDir, '../../..')
export const recordFile = (runDir: string) => join(runDir, 'run.json')
export const blobFile = (runDir: string, blob: string) => join(runDir, 'blobs', `${blob}.gz`)

/** A screenshot of a run, as `Attempt.screenshots` names it. */
export const screenshotPath = (runId: string, name: string) => `${STORE_FOLDER}/runs/${runId}/screenshots/${name}`

/** Makes the store's folder, which keeps itself out of git. */
export function prepareStore(dir: string): void {
  mkdirSync(dir, { recursive: true })
  const ignore = join(dir, '.gitignore')
  if (!existsSync(ignore)) writeFileSync(ignore, '*\n!flows/\n!flows/**\n')
}

export function cannotWrite(dir: string, error: unknown): UserError {
  const fix = isOutOfRoom(error)
    ? 'Free some disk space'
    : 'cyscope keeps its runs there: make it a folder that you can write to'
  return new UserError(`Cannot write to ${dir} (${messageOf(error)}). ${fix}.`)
}

/** So many markers stay that no process can fall behind far enough to claim a removed one. */
const KEPT_MARKERS = 64

/** An id that no other process gets, now or later. Its marker outlives the run. */
export function claimRunId(dir: string): string {
  const markers = join(dir, 'ids')
  for (const folder of [markers, join(dir, 'runs')]) mkdirSync(folder, { recursive: true })
  const taken = [...namesIn(markers), ...namesIn(join(dir, 'runs'))].filter(isRunId)
  for (let next = taken.reduce((most, id) => Math.max(most, runNumber(id)), 0) + 1; ; next++) {
    try {
      writeFileSync(join(markers, `r${next}`), '', { flag: 'wx' })
      remove(join(markers, `r${next - KEPT_MARKERS}`))
      return `r${next}`
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error
    }
  }
}
