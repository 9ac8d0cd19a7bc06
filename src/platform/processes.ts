import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process'
import type { Socket } from 'node:net'
import type { Writable } from 'node:stream'
import { killTree } from './kill-tree.ts'
import { builtFile } from './paths.ts'

export { killTree }

let guardInput: Writable | undefined

/** Starts a built program that outlives this process, and learns of its end from the closing of its input. */
export function spawnStandby(name: string, ...args: string[]): ChildProcess {
  const child = spawn(process.execPath, [builtFile(name), ...args], {
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
  })
  child.unref()
  ;(child.stdin as Socket).unref()
  return child
}

/** When this process ends, has the group that a pid leads killed, or a folder removed. The result calls that off. */
export function guard(pidOrFolder: number | string): () => void {
  guardInput ??= spawnStandby('guard.js').stdin!.on('error', () => (guardInput = undefined))
  guardInput.write(`+${JSON.stringify(pidOrFolder)}\n`)
  return () => void guardInput?.write(`-${JSON.stringify(pidOrFolder)}\n`)
}

/** Starts a program in a group of its own, which ends with the program and with this process. */
export function spawnGuarded(command: string, args: string[], options: SpawnOptions = {}): ChildProcess {
  const child = spawn(command, args, { ...options, detached: process.platform !== 'win32', windowsHide: true })
  const { pid } = child
  if (pid === undefined) return child
  const release = guard(pid)
  child.once('exit', () => {
    // On Windows a pid that has ended may already name another process.
    if (process.platform !== 'win32') killTree(pid)
    release()
  })
  return child
}
