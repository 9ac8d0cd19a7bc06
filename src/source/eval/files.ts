import { posix } from 'node:path'
import type Picomatch from 'picomatch'
import { load } from '../ast.ts'
import { Fn, isText, knownFunction, objectOf, textsOf, truthOf } from './values.ts'
import type { Machine, Model, Site, Value } from './values.ts'

// In evaluated code the project's folder is `/`, so that `__dirname` and what is joined to it name project files.

/** What `fs.Stats` and `fs.Dirent` tell. */
function entryAt(machine: Machine, path: string): Value {
  const isFolder = machine.filesUnder(path).length > 0
  const answer = (result: boolean) => knownFunction(() => result)
  return objectOf(
    Object.entries({ name: posix.basename(path), isDirectory: answer(isFolder), isFile: answer(!isFolder) }),
  )
}

function pathOf(value: Value, machine: Machine, { file }: Site): string | undefined {
  const [path] = textsOf(machine, value)
  return path === undefined ? path : posix.resolve(machine.cwdOf(file), path)
}

const readFolder: Model = ([folder, ...rest], machine, site) => {
  const path = pathOf(folder, machine, site)
  if (!path) return
  const isOn = (option: string) => truthOf(machine.get(rest[0], option))
  const files = machine.filesUnder(path)
  const names = isOn('recursive') ? files : [...new Set(files.map((file) => file.split('/')[0]!))]
  const list = isOn('withFileTypes') ? names.map((name) => entryAt(machine, `${path}/${name}`)) : names
  if (rest.at(-1) instanceof Fn) machine.call(rest.at(-1), [null, list])
  return list
}

const stat: Model = ([file], machine, site) => {
  const path = pathOf(file, machine, site)
  return path && entryAt(machine, path)
}

/** The files that match, each written as its pattern begins. */
function matching(patterns: Value, machine: Machine, cwd: string): string[] {
  const picomatch = load('picomatch') as typeof Picomatch
  const all = textsOf(machine, patterns)
  const ignore = all.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.replace(/^!(?:\.\/)?/, ''))
  const isIgnored = picomatch(ignore)
  return all.flatMap((pattern) => {
    const { base, negated } = picomatch.scan(pattern)
    if (negated) return []
    const prefix = `${pattern.startsWith('./') ? './' : ''}${base}${base ? '/' : ''}`
    const matches = picomatch(pattern.slice(prefix.length) || '*')
    return machine
      .filesUnder(posix.resolve(cwd, base))
      .filter((name) => matches(name) && !isIgnored(posix.join(base, name)))
      .map((name) => prefix + name)
  })
}

const glob: Model = ([patterns, ...rest], machine, site) => {
  const cwd = pathOf(machine.get(rest[0], 'cwd') ?? '.', machine, site)
  const names = cwd ? matching(patterns, machine, cwd) : []
  if (names.length === 0) return
  const list = machine.get(rest[0], 'absolute') ? names.map((name) => posix.resolve(cwd!, name)) : names
  if (rest.at(-1) instanceof Fn) machine.call(rest.at(-1), [null, list])
  return list
}

/** Vite's `import.meta.glob`, read as if it were eager. A pattern that starts with a slash starts at the package. */
const globImport: Model = ([patterns, options], machine, { file }) => {
  const exported = textsOf(machine, machine.get(options, 'import'))[0] ?? '*'
  const home = machine.cwdOf(file).replace(/\/$/, '')
  const placed = textsOf(machine, patterns).map((pattern) => pattern.replace(/^(!?)\//, (_, not) => `${not}${home}/`))
  const modules = matching(placed, machine, posix.dirname(`/${file}`)).map(
    (name) => [name.slice(name.startsWith('/') ? home.length : 0), machine.importFrom(file, name, exported)] as const,
  )
  return modules.length > 0 ? objectOf(modules) : undefined
}

const requireFolder: Model = ([folder], machine, { file }) => {
  if (!isText(folder)) return
  const path = posix.resolve(posix.dirname(`/${file}`), folder)
  const names = machine.filesUnder(path).flatMap((name) => /^([^/]+)\.[jt]s$/.exec(name)?.[1] ?? [])
  return objectOf(names.map((name) => [name, machine.importFrom(file, `${path}/${name}`, '*')]))
}

export const configDefaults = (machine: Machine, file: string) =>
  machine.importFrom(file, posix.join(machine.cwdOf(file), 'config/default'), 'default')

/** A setting of the `config` package. */
const setting: Model = ([key], machine, { file }) => {
  if (!isText(key)) return
  return key.split('.').reduce((object, name) => machine.get(object, name), configDefaults(machine, file))
}

/** The files of a webpack `require.context(folder, deep, pattern)`. */
export function contextKeys([folder, deep, pattern]: Value[], machine: Machine, file: string): Value {
  if (!isText(folder) || !(pattern instanceof RegExp)) return
  const names = machine.filesUnder(posix.join(posix.dirname(file), folder)).map((name) => `./${name}`)
  return names.filter((name) => (deep || name.lastIndexOf('/') === 1) && name.search(pattern) >= 0)
}

/** The well-known functions that list or load a project's files. */
export const FILE_MODELS: Record<string, Model> = {
  'process.cwd': (_, machine, { file }) => machine.cwdOf(file),
  'fs.readdirSync': readFolder,
  'fs.readdir': readFolder,
  'fs.statSync': stat,
  'fs.lstatSync': stat,
  'fs.stat': stat,
  'glob.default': glob,
  'glob.glob': glob,
  'glob.sync': glob,
  'glob.globSync': glob,
  'meta.glob': globImport,
  'meta.globEager': globImport,
  'require-dir.default': requireFolder,
  'config.get': setting,
}
