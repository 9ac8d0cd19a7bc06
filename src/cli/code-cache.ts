// Compiling is nearly half of a short call. Node's own compile cache is made before a file has run, so it leaves
// out the bodies of functions, which V8 compiles at their first call. This one is made when the process ends.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Script } from 'node:vm'
import { cachePath } from '../platform/cache-home.ts'

const KEPT_MS = 14 * 24 * 3600 * 1000

interface Compiled {
  cacheFile: string
  source: Buffer
  script: Script
  /** The commands whose functions its cache holds. */
  commands: string[]
}

/**
 * A cache file holds a line of commands, V8's data and the source. V8 checks only the length of the source, so it is
 * compared here, which also finds a file that was cut short.
 */
function readCache(file: string, source: Buffer): { commands: string[]; data: Buffer } | undefined {
  try {
    const bytes = readFileSync(file)
    if (!bytes.subarray(-source.length).equals(source)) return undefined
    const lineEnd = bytes.indexOf('\n')
    return {
      commands: bytes.toString('utf8', 0, lineEnd).split(' '),
      data: bytes.subarray(lineEnd + 1, -source.length),
    }
  } catch {
    return undefined
  }
}

function writeCache({ cacheFile, source, script, commands }: Compiled, command: string): void {
  const draft = `${cacheFile}.${process.pid}`
  const line = `${[...new Set([...commands, command])].join(' ')}\n`
  try {
    writeFileSync(draft, Buffer.concat([Buffer.from(line), script.createCachedData(), source]))
    renameSync(draft, cacheFile)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** What an update leaves behind. A file that is still in use is made again. */
function removeOld(dir: string): void {
  for (const file of readdirSync(dir).map((name) => join(dir, name))) {
    if (Date.now() - statSync(file).mtimeMs > KEPT_MS) rmSync(file)
  }
}

function compile(file: string, name: string): Compiled {
  const source = readFileSync(file)
  const cacheFile = cachePath('code', `${process.version}-${process.arch}-${source.length}-${name}.cache`)
  const cache = readCache(cacheFile, source)
  const code = `(function (exports, require, module, __filename, __dirname) {${source}\n})`
  const script = new Script(code, { filename: file, cachedData: cache?.data })
  return { cacheFile, source, script, commands: cache && !script.cachedDataRejected ? cache.commands : [] }
}

/** A `require` for the built files in `dir`, which keeps their compiled code in the user's cache for the next call. */
export function cachingRequire(dir: string, command: string): (id: string) => unknown {
  const modules = new Map<string, { exports: unknown }>()
  const compiled: Compiled[] = []

  function load(id: string): unknown {
    if (!id.startsWith('./')) return require(id)
    if (modules.has(id)) return modules.get(id)!.exports
    const file = join(dir, id)
    const module = { exports: {} }
    compiled.push(compile(file, id.slice(2)))
    modules.set(id, module)
    try {
      compiled.at(-1)!.script.runInThisContext()(module.exports, load, module, file, dir)
    } catch (error) {
      modules.delete(id)
      throw error
    }
    return module.exports
  }

  process.once('exit', () => {
    if (compiled.every(({ commands }) => commands.includes(command))) return
    try {
      mkdirSync(cachePath('code'), { recursive: true, mode: 0o700 })
      for (const each of compiled) writeCache(each, command)
      removeOld(cachePath('code'))
    } catch {
      // Without a cache, the next call compiles again.
    }
  })
  return load
}
