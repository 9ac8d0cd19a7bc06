import { once } from 'node:events'
import { watch } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Context } from '../tool.ts'
import { changedAt, watchedFiles } from './changed.ts'

const QUIET_MS = 50
/** Tests and apps write data as they run. Only an edit of code made meanwhile is a reason to run again. */
const CODE = /\.(?:[cm]?[jt]sx?|vue|svelte|html|s?css|feature)$/

/** Resolves at the next save, or at once if code was saved since `began`. False when the caller has gone. */
export async function nextSave({ root, store, signal }: Context, began: number): Promise<boolean> {
  const ended = Date.now()
  let count: number | undefined
  while (!signal.aborted) {
    const files = await watchedFiles(store)
    const stirred = new AbortController()
    const stir = () => stirred.abort()
    const woken = once(stirred.signal, 'abort')
    signal.addEventListener('abort', stir, { signal: stirred.signal })
    for (const dir of new Set(files.map((file) => dirname(join(root, file))))) {
      try {
        watch(dir, { signal: stirred.signal }, stir).on('error', stir)
      } catch {
        // It is gone, which the check below finds.
      }
    }
    const isSaved = (file: string) => changedAt(root, file) >= (CODE.test(file) ? began : ended)
    if (files.some(isSaved) || files.length !== (count ??= files.length) || signal.aborted) {
      stir()
      break
    }
    await woken
    await sleep(QUIET_MS)
  }
  return !signal.aborted
}
