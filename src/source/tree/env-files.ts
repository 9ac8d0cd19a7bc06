import { posix } from 'node:path'
import { parseEnv } from 'node:util'
import type { SourceTree } from './source-tree.ts'

/** Settings that shape a route or a port. No other is read, so no secret is. */
const readSettings = (text: string) =>
  Object.entries(parseEnv(text) as Record<string, string>).filter(
    ([name, value]) =>
      /^[\w/.-]{1,40}$/.test(value) &&
      (/(?:PREFIX|VERSION|PORT)$/.test(name) || (value.startsWith('/') && /API|BASE|PATH|ROUTE|URL/.test(name))),
  )

export function settingsOf(tree: SourceTree, dir: string): Map<string, string> {
  const files = ['.env.example', '.env', '.env.development', '.env.local']
  return new Map(files.flatMap((name) => tree.derive(posix.join(dir, name), readSettings) ?? []))
}
