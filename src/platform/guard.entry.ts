// Reads lines from its parent: `+` or `-`, then a pid or a folder's path as JSON. The pipe closes however the parent
// ends, even by SIGKILL.
import { rm } from 'node:fs/promises'
import { createInterface } from 'node:readline'
import { killTree } from './kill-tree.ts'

const guarded = new Set<number | string>()
createInterface({ input: process.stdin })
  .on('line', (line) => guarded[line.startsWith('+') ? 'add' : 'delete'](JSON.parse(line.slice(1))))
  .on('close', () => {
    for (const pid of guarded) if (typeof pid === 'number') killTree(pid)
    const folders = [...guarded].filter((each) => typeof each === 'string')
    void Promise.allSettled(folders.map((folder) => rm(folder, { recursive: true, force: true, maxRetries: 5 })))
  })
