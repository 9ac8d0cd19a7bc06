import { posix } from 'node:path'
import type Picomatch from 'picomatch'
import { load } from '../ast.ts'
import { callMethod } from './methods.ts'
import { itemsOf, spreadInto } from './patterns.ts'
import { either, Element, Fn, isText, nameOf, Obj, objectOf, possible, textOf, textsOf, Unknown } from './values.ts'
import type { Machine, Site, Value } from './values.ts'

// In evaluated code the project's folder is `/`, so that `__dirname` and what is joined to it name project files.

/** Gives undefined when it cannot tell, and the call then stays unknown. */
type Model = (args: Value[], machine: Machine, site: Site) => Value

function entriesOf(value: Value, machine: Machine): [string, Value][] | undefined {
  const options = possible(machine, value)
  if (options.every((option) => option instanceof Unknown)) return
  return options.flatMap((option) =>
    option instanceof Obj ? [...option.props] : Array.isArray(option) ? Object.entries(option) : [],
  )
}

const same: Model = ([value]) => value
const texts = (args: Value[], machine: Machine) => args.map((arg) => textOf(machine.force(arg)))
const onPaths =
  (operate: (...paths: string[]) => Value): Model =>
  (args, machine) =>
    args.length > 0 ? operate(...texts(args, machine)) : undefined

const onItems =
  (method: string): Model =>
  ([items, each], machine, site) => {
    const list = entriesOf(items, machine)?.map(([, item]) => item)
    return list && each instanceof Fn ? callMethod(machine, list, method, [each], site) : undefined
  }

const merge: Model = ([target, ...sources], machine) => {
  const object = machine.force(target)
  if (object instanceof Obj) for (const source of sources) spreadInto(object, source, { machine })
  return object
}

const readFolder: Model = ([folder, options], machine) => {
  const [path] = textsOf(machine, folder)
  if (path === undefined || options instanceof Obj) return
  return [...new Set(machine.filesUnder(path).map((file) => file.split('/')[0]))]
}

/** Vite's `import.meta.glob`, read as if it were eager. */
const globImport: Model = ([patterns, options], machine, { file }) => {
  const picomatch = load('picomatch') as typeof Picomatch
  const all = textsOf(machine, patterns)
  const ignore = all.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1))
  const exported = textsOf(machine, machine.get(options, 'import'))[0] ?? '*'
  const modules = all.flatMap((pattern) => {
    const { base, negated } = picomatch.scan(pattern)
    if (negated) return []
    const prefix = `${pattern.startsWith('./') ? './' : ''}${base}${base ? '/' : ''}`
    const folder = posix.join(posix.dirname(file), base)
    const isIgnored = picomatch(ignore.map((each) => each.replace(/^(?:\.\/)?/, '')))
    const matches = picomatch(pattern.slice(prefix.length) || '*')
    return machine
      .filesUnder(folder)
      .filter((name) => matches(name) && !isIgnored(posix.join(base, name)))
      .map((name) => [prefix + name, machine.importFrom(file, prefix + name, exported)] as const)
  })
  return modules.length > 0 ? objectOf(modules) : undefined
}

/** The files of a webpack `require.context(folder, deep, pattern)`. */
function contextKeys([folder, deep, pattern]: Value[], machine: Machine, file: string): Value {
  if (!isText(folder) || !(pattern instanceof RegExp)) return
  const names = machine.filesUnder(posix.join(posix.dirname(file), folder)).map((name) => `./${name}`)
  return names.filter((name) => (deep || name.lastIndexOf('/') === 1) && name.search(pattern) >= 0)
}

const MODELS = new Map<string, Model>(
  Object.entries({
    'Object.keys': ([value], machine) => entriesOf(value, machine)?.map(([key]) => key),
    'Object.values': ([value], machine) => entriesOf(value, machine)?.map(([, item]) => item),
    'Object.entries': ([value], machine) => entriesOf(value, machine),
    'Object.fromEntries': ([pairs], machine) =>
      objectOf(itemsOf(pairs, { machine }).map((pair) => [textOf(machine.get(pair, '0')), machine.get(pair, '1')])),
    'Object.assign': merge,
    'Object.freeze': same,
    'Object.defineProperty': ([object, key, about], machine, site) => {
      const value = machine.get(about, 'value') ?? machine.call(machine.get(about, 'get'), [])
      return merge([object, objectOf([[textOf(key), value]])], machine, site)
    },
    'Array.from': (args, machine) => (args.length === 1 ? itemsOf(args[0], { machine }) : undefined),
    'Array.isArray': ([value], machine) =>
      either(possible(machine, value).map((each) => (each instanceof Unknown ? each : Array.isArray(each)))),
    'Promise.resolve': same,
    'Promise.all': same,

    String: same,
    Number: same,
    parseInt: same,
    'path.join': onPaths(posix.join),
    'path.resolve': onPaths((...paths) => posix.resolve('/', ...paths)),
    'path.dirname': onPaths(posix.dirname),
    'path.basename': onPaths(posix.basename),
    'path.extname': onPaths(posix.extname),
    'path.parse': onPaths((path) => objectOf(Object.entries(posix.parse(path)))),
    'url-join.default': onPaths(posix.join),
    'url.fileURLToPath': same,
    'fs.readdirSync': readFolder,
    'fs.readdir': (args, machine, site) => (args.at(-1) instanceof Fn ? undefined : readFolder(args, machine, site)),
    'meta.glob': globImport,
    'meta.globEager': globImport,
    'react.useMemo': ([compute], machine) => machine.call(compute, []),
    'react.useCallback': same,
    'react.cloneElement': same,
    'react.createElement': ([type, props, ...children], machine, site) => {
      const element = new Element(site, type, nameOf(type))
      spreadInto(element, props, { machine })
      if (children.length > 0) element.props.set('children', children)
      return machine.made(element)
    },
    'lodash.cloneDeep': same,
    'lodash.merge': merge,
    'lodash.compact': same,
    'lodash.map': onItems('map'),
    'lodash.flatMap': onItems('flatMap'),
    'lodash.filter': onItems('filter'),
    'lodash.forEach': onItems('forEach'),
    'lodash.each': onItems('forEach'),
    'vue.markRaw': same,
  } satisfies Record<string, Model>),
)

/** The result of a call to a well-known function, or undefined for any other. */
export function callLibrary(machine: Machine, callee: Unknown, args: Value[], site: Site): Value {
  const { file } = site
  const isContext = (value?: Unknown) => value?.name === 'context' && value.from?.from?.name === 'require'
  if (callee.name === 'keys' && isContext(callee.from)) return contextKeys(callee.from!.args!, machine, file)
  if (isContext(callee))
    return machine.importFrom(file, `./${posix.join(...texts([callee.args![0], args[0]], machine))}`, '*')
  if (callee.args || callee.from?.args) return
  const owner = callee.library?.replace(/^node:|-es$|\/(?:promises|posix)$/g, '') ?? callee.from?.name
  return MODELS.get(owner ? `${owner}.${callee.name}` : callee.name)?.(args, machine, site)
}
