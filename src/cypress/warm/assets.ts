import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs'
import { dirname, join, parse, relative, resolve } from 'node:path'
import { isInside } from '../../platform/paths.ts'
import type { ResolvedConfig } from '../config-process/protocol.ts'

/** What Cypress does as it starts, which for a warm one is long ago. */
export function trashAssets(root: string, config: ResolvedConfig): void {
  if (!config.trashAssetsBeforeRuns) return
  for (const folder of [config.screenshotsFolder, config.videosFolder, config.downloadsFolder]) {
    const dir = folder && resolve(root, folder)
    if (!dir || isInside(dir, root) || !existsSync(dir)) continue
    for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true, force: true })
  }
}

export interface Screenshot {
  path: string
  specName: string
}

/** Cypress files every screenshot under the spec that it started with. This moves one to `specName`. */
export function refile(shot: Screenshot, specName: string, folder: string, overwrite: boolean): Screenshot {
  const wrong = join(folder, shot.specName)
  if (!isInside(wrong, shot.path) || wrong === join(folder, specName)) return shot
  // Cypress has numbered it if that other spec has a screenshot of the same name.
  const unnumbered = shot.path.replace(/ \(\d+\)(?=\.png$)/, '')
  const { dir, name, ext } = parse(
    join(folder, specName, relative(wrong, existsSync(unnumbered) ? unnumbered : shot.path)),
  )
  let path = join(dir, name + ext)
  for (let copy = 1; !overwrite && existsSync(path); copy++) path = join(dir, `${name} (${copy})${ext}`)
  mkdirSync(dir, { recursive: true })
  renameSync(shot.path, path)
  for (let empty = dirname(shot.path); empty !== folder && !readdirSync(empty).length; empty = dirname(empty)) {
    rmdirSync(empty)
  }
  return { ...shot, path, specName }
}
