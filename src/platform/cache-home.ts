import { homedir } from 'node:os'
import { join } from 'node:path'

function cacheHome(): string {
  if (process.env.XDG_CACHE_HOME) return process.env.XDG_CACHE_HOME
  if (process.platform === 'win32') return process.env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local')
  return process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache')
}

/** A path in cyscope's folder in the user's cache, which need not exist. */
export const cachePath = (...parts: string[]) => join(cacheHome(), 'cyscope', ...parts)
