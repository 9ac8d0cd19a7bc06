import { readdirSync, readFileSync } from 'node:fs'

/** The pages of memory that the processes of a group hold. Only Linux tells that without starting a program. */
export function residentPages(group: number): number | undefined {
  if (process.platform !== 'linux') return undefined
  let pages = 0
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ')
      if (Number(fields[2]) === group) pages += Number(fields[21])
    } catch {
      // It has just ended.
    }
  }
  return pages
}
