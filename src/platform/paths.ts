import { existsSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { UserError } from './errors.ts'

export const CYPRESS_CONFIG_FILES = ['js', 'ts', 'mjs', 'cjs', 'mts', 'cts'].map((type) => `cypress.config.${type}`)

/** A file that the build put beside this code. */
export const builtFile = (name: string) => join(import.meta.dirname, name)

/** `dir`, then each folder above it. */
export function ancestors(dir: string): string[] {
  return dirname(dir) === dir ? [dir] : [dir, ...ancestors(dirname(dir))]
}

/** The folder that was named, else the nearest with a Cypress config, else with a package.json, else `cwd`. */
export function findProject(cwd: string, named?: string): string {
  if (named === undefined) {
    const nearest = (files: string[]) => ancestors(cwd).find((dir) => files.some((file) => existsSync(join(dir, file))))
    return realpathSync.native(nearest(CYPRESS_CONFIG_FILES) ?? nearest(['package.json']) ?? cwd)
  }
  const dir = resolve(cwd, named)
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`There is no folder ${dir}. Give --project the folder that holds your Cypress config.`)
  }
  return realpathSync.native(dir)
}

/** Follows the symlinks in as much of the path as exists. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path)
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
}

export function isInside(dir: string, path: string): boolean {
  const from = relative(dir, path)
  return from !== '..' && !from.startsWith(`..${sep}`) && !isAbsolute(from)
}

/** The absolute form of `path`, which must lie in the project even after symlinks are followed. */
export function insideProject(root: string, path: string): string {
  const absolute = resolve(root, path)
  const real = realPath(absolute)
  if (!isInside(root, real)) {
    throw new UserError(`${path} is outside the project (${root}). Use a path inside it, or pass --project.`)
  }
  return isInside(root, absolute) ? absolute : real
}

/** How a path is stored and shown: relative to the project, with forward slashes on every system. */
export const projectPath = (root: string, path: string) => relative(root, resolve(root, path)).split(sep).join('/')
