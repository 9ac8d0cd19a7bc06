import { lstatSync, mkdirSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Conventions } from '../../../explore/spec/conventions.ts'
import { messageOf, UserError } from '../../../platform/errors.ts'
import { insideProject } from '../../../platform/paths.ts'

const isTaken = (path: string) => !!lstatSync(path, { throwIfNoEntry: false })
const isFolder = (path: string) => !!statSync(path, { throwIfNoEntry: false })?.isDirectory()

/** Refuses an `--out` that cannot be used, before any work is done. */
export function checkOut(out: string | undefined): void {
  if (!out || isFolder(out)) return
  if (isTaken(out)) throw new UserError(`${out} exists, and a spec never replaces a file. Give --out another name.`)
  if (!/\.[cm]?[jt]sx?$/i.test(out)) throw new UserError('--out takes a folder, or a file such as cart.cy.js.')
}

/** Makes a new file: `out`, or one named after `name` in the folder `out` or in the project's folder of specs. */
export function createSpec(text: string, name: string, out: string | undefined, conventions: Conventions): string {
  const { root, folder, suffix } = conventions
  const stem = (name.toLowerCase().match(/[\p{L}\d]+/gu) ?? ['spec']).join('-').slice(0, 60)
  let file = out ?? ''
  if (!out || isFolder(out)) {
    const base = join(out ?? insideProject(root, folder), stem)
    file = base + suffix
    for (let count = 2; isTaken(file); count++) file = `${base}-${count}${suffix}`
  }
  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, text, { flag: 'wx' })
  } catch (error) {
    throw new UserError(`Cannot write ${file} (${messageOf(error)}). Give --out a new file that you can write.`)
  }
  return file
}
