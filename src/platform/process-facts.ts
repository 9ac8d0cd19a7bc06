import { readdirSync, readFileSync } from 'node:fs'
import { codeOf } from './errors.ts'

/** The fields of Linux's record of a process, from its state on. Empty when it has none. */
function statOf(pid: number | string): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ')
  } catch {
    return []
  }
}

/** In a container, a process that has ended may stay listed for long, as a zombie. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && statOf(pid)[0] !== 'Z'
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/** The pages of memory that the processes of a group hold. Only Linux tells that without starting a program. */
export function residentPages(group: number): number | undefined {
  if (process.platform !== 'linux') return undefined
  const all = readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? [statOf(name)] : []))
  return all.reduce((pages, fields) => pages + (Number(fields[2]) === group ? Number(fields[21]) : 0), 0)
}
