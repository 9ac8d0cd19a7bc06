// Reads `+pid` and `-pid` lines from its parent. The pipe closes however the parent ends, even by SIGKILL.
import { createInterface } from 'node:readline'
import { killTree } from './kill-tree.ts'

const guarded = new Set<number>()
createInterface({ input: process.stdin })
  .on('line', (line) => guarded[line.startsWith('+') ? 'add' : 'delete'](Number(line.slice(1))))
  .on('close', () => guarded.forEach((pid) => killTree(pid)))
