// Taking a new secret out of a run's files takes time, and the process that records may be killed before it is done.
import type { ChildProcess } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { codeOf } from '../platform/errors.ts'
import { isRunning } from '../platform/process-facts.ts'
import { spawnStandby } from '../platform/processes.ts'
import { privatePath } from '../platform/user-dirs.ts'
import type { Redactor } from '../trace/redactor.ts'
import { ifPresent, namesIn, readJson, remove, replaceFile } from './files.ts'
import { projectOf, recordFile } from './layout.ts'
import { Sweeper } from './sweeper.ts'
import { TraceFile, unpack } from './trace-file.ts'

/** Is there while a sweep is owed, and holds the id of the process that stands by. */
const markerOf = (runDir: string) => join(runDir, 'unswept')

/** Stands in for the marker when the project's disk refuses that too. It lies beside the remembered secrets. */
const spareMarkerOf = (runDir: string) => privatePath(projectOf(runDir), 'secrets', `unswept-${basename(runDir)}`)

export const isSweepOwed = (runDir: string) => existsSync(markerOf(runDir)) || existsSync(spareMarkerOf(runDir))

export function hasStandby(runDir: string): boolean {
  const pid = readJson<number>(markerOf(runDir))
  return !!pid && isRunning(pid)
}

/** The writer's note that its run needs a sweep. */
export class OwedSweep {
  #standby?: ChildProcess
  #isMarked = false

  constructor(private readonly runDir: string) {}

  /** With `mayTakeLong`, another process gets the secrets, in memory only, and sweeps if this one dies first. */
  add(secrets: string[], mayTakeLong: boolean): void {
    if (mayTakeLong && !this.#standby) this.#startStandby()
    this.#standby?.stdin?.write(`${JSON.stringify(secrets)}\n`)
    if (!this.#isMarked) this.#mark()
    this.#isMarked = true
  }

  #mark(): void {
    try {
      writeFileSync(markerOf(this.runDir), String(this.#standby?.pid ?? 0))
    } catch (error) {
      // The writer makes a deleted folder anew.
      if (codeOf(error) === 'ENOENT') throw error
      writeFileSync(spareMarkerOf(this.runDir), '')
    }
  }

  #startStandby(): void {
    this.#standby = spawnStandby('sweep.js', this.runDir)
    // Without it, the next command that opens the run does the sweep.
    for (const each of [this.#standby, this.#standby.stdin!]) each.on('error', () => {})
    this.#isMarked = false
  }

  settle(): void {
    for (const marker of [markerOf(this.runDir), spareMarkerOf(this.runDir)]) if (existsSync(marker)) remove(marker)
    this.#isMarked = false
  }

  dismissStandby(): void {
    this.#standby?.kill()
    this.#standby = undefined
  }
}

function skipDamaged(work: () => void): void {
  try {
    work()
  } catch (error) {
    if (!codeOf(error)?.startsWith('Z_')) throw error
  }
}

/** Sweeps the folder of a run whose writer has died. `teach` sees each file's text, and has `redactor` learn from it. */
export function finishSweep(runDir: string, redactor: Redactor, teach?: (text: string) => void): void {
  const sweeper = new Sweeper(redactor, 0)
  const record = readFileSync(recordFile(runDir), 'utf8')
  teach?.(record)
  for (const folder of ['', 'traces', 'blobs']) {
    for (const name of namesIn(join(runDir, folder))) {
      const file = join(runDir, folder, name)
      // A draft of a file that was being replaced, or a trace that had just been packed.
      if (name.endsWith('.tmp') || existsSync(`${file}.gz`)) remove(file)
      else if (folder === 'blobs') {
        sweeper.addBlob(name, file)
        skipDamaged(() => teach?.(ifPresent(() => unpack(readFileSync(file)).toString()) ?? ''))
      } else if (folder === 'traces') {
        const trace = new TraceFile(runDir, name.split('.')[0]!, name.endsWith('.gz'))
        sweeper.addTrace(name, trace)
        skipDamaged(() => teach?.(trace.read()?.toString() ?? ''))
      }
    }
  }
  sweeper.sweep(skipDamaged)
  replaceFile(recordFile(runDir), JSON.stringify(redactor.data(JSON.parse(record))))
  new OwedSweep(runDir).settle()
}
