import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'

export const isProjectFile = (path: string) => !/[\\/]node_modules[\\/]|^\/(?:proc|dev|sys)\//.test(path)

/** Collects the files that this process reads or looks for from now on, through the named functions of `fs`. */
export function trackReads(names: ('readFileSync' | 'existsSync' | 'statSync' | 'readFile')[]): Set<string> {
  const files = new Set<string>()
  function track(owner: object, name: string) {
    const original = Reflect.get(owner, name)
    const apply = (target: () => unknown, self: unknown, args: unknown[]) => {
      const [given] = args
      const path = given instanceof URL && given.protocol === 'file:' ? fileURLToPath(given) : given
      if (typeof path === 'string' && isProjectFile(path)) files.add(resolve(path))
      return Reflect.apply(target, self, args)
    }
    if (original) Reflect.set(owner, name, new Proxy(original, { apply }))
  }
  for (const name of names) for (const owner of [fs, fs.promises]) track(owner, name)
  syncBuiltinESMExports()
  return files
}
