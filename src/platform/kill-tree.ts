import { spawnSync } from 'node:child_process'

/** Ends a process that leads a group of its own, and all that it started. Cypress outlives a SIGTERM by 30 s or more. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/T', '/F', '/PID', String(pid)], { windowsHide: true })
    return
  }
  try {
    process.kill(-pid, 'SIGKILL')
  } catch {
    // It has ended already.
  }
}
