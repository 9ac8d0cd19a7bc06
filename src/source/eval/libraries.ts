import { posix } from 'node:path'
import { isClass } from '../ast.ts'
import { contextKeys, FILE_MODELS } from './files.ts'
import { KeyedList } from './maps.ts'
import { callMethod } from './methods.ts'
import { validatedSettings } from './settings.ts'
import { isFlag, itemsOf, spreadInto } from './patterns.ts'
import {
  either,
  Either,
  Element,
  Fn,
  isPrimitive,
  isText,
  knownFunction,
  nameOf,
  Obj,
  objectOf,
  optionsOf,
  possible,
  textOf,
  Unknown,
} from './values.ts'
import type { Machine, Model, Site, Value } from './values.ts'

function entriesOf(value: Value, machine: Machine): [string, Value][] | undefined {
  const options = possible(machine, value)
  if (options.every((option) => option instanceof Unknown)) return
  return options.flatMap((option) =>
    option instanceof Obj ? [...option.props] : Array.isArray(option) ? Object.entries(option) : [],
  )
}

const same: Model = ([value]) => value
const keys: Model = ([value], machine) => entriesOf(value, machine)?.map(([key]) => key)
const values: Model = ([value], machine) => entriesOf(value, machine)?.map(([, item]) => item)
const unique: Model = ([items], machine) => [...new Set(itemsOf(items, { machine }))]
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

/** A new object with the properties of all, at every depth. */
function mergeDeep(given: Value[], machine: Machine, depth = 0, isLoose = false): Value {
  // What is not known, such as an optional local file, is taken to change flags and add keys, but to keep the paths.
  const values = given.filter((value, i) => i === 0 || !(machine.force(value) instanceof Unknown))
  const objects = values.flatMap((value) => possible(machine, value)).filter((value) => value instanceof Obj)
  isLoose ||= values.length < given.length || objects.slice(1).some(({ open }) => open)
  if (isLoose && isFlag(values.at(-1))) return new Unknown()
  if ((values.length < 2 && !isLoose) || depth > 8 || machine.force(values.at(-1))?.constructor !== Obj)
    return values.at(-1)
  const keys = [...new Set(objects.flatMap(({ props }) => [...props.keys()]))]
  machine.spend(keys.length)
  const valuesAt = (key: string) => objects.filter(({ props }) => props.has(key)).map(({ props }) => props.get(key))
  const merged = objectOf(keys.map((key) => [key, mergeDeep(valuesAt(key), machine, depth + 1, isLoose)]))
  return Object.assign(merged, { open: isLoose || objects.some(({ open }) => open) })
}

const fileUrl: Model = ([path, base]) =>
  isText(path) && isText(base) && base.startsWith('/') ? posix.resolve(base, '..', path) : undefined

const MODELS = new Map<string, Model>(
  Object.entries({
    ...FILE_MODELS,
    'Object.keys': keys,
    'Object.values': values,
    'Object.entries': ([value], machine) => entriesOf(value, machine),
    'Object.fromEntries': ([pairs], machine) =>
      objectOf(itemsOf(pairs, { machine }).map((pair) => [textOf(machine.get(pair, '0')), machine.get(pair, '1')])),
    'Object.assign': merge,
    'Object.create': ([prototype], machine, site) => merge([new Obj(), prototype], machine, site),
    'Object.freeze': same,
    'Object.defineProperty': ([object, key, about], machine, site) => {
      const value = machine.get(about, 'value') ?? machine.call(machine.get(about, 'get'), [])
      return merge([object, objectOf([[textOf(key), value]])], machine, site)
    },
    'Array.from': ([given, each], machine, site) => {
      const items = itemsOf(given, { machine })
      return each ? callMethod(machine, items, 'map', [each], site) : items
    },
    // The usual way to copy a table.
    'JSON.parse': ([text]) => (text instanceof Unknown && text.name === 'stringify' ? text.args?.[0] : undefined),
    'Array.isArray': ([value], machine) =>
      either(possible(machine, value).map((each) => (each instanceof Unknown ? each : Array.isArray(each)))),
    Promise: ([executor], machine) => {
      const results: Value[] = []
      machine.call(executor, [knownFunction(([result]) => void results.push(result)), new Unknown()])
      return results.length > 0 ? either([new Unknown(), ...results]) : undefined
    },
    'Promise.resolve': same,
    'Promise.all': same,

    Set: unique,
    Map: ([pairs], machine) => {
      const map = new KeyedList()
      for (const pair of itemsOf(pairs, { machine })) map.invoke(machine, 'set', itemsOf(pair, { machine }))
      return map
    },
    URL: fileUrl,
    'url.URL': fileUrl,
    String: same,
    Number: same,
    parseInt: same,
    'path.join': onPaths(posix.join),
    'path.resolve': (args, machine, { file }) => posix.resolve(machine.cwdOf(file), ...texts(args, machine)),
    'path.dirname': onPaths(posix.dirname),
    'path.basename': onPaths(posix.basename),
    'path.extname': onPaths(posix.extname),
    'path.parse': onPaths((path) => objectOf(Object.entries(posix.parse(path)))),
    'url-join.default': onPaths(posix.join),
    'url.fileURLToPath': same,
    'react.useMemo': ([compute], machine) => machine.call(compute, []),
    'react.useState': ([given], machine) => {
      const first = given instanceof Fn ? machine.call(given, []) : given
      // A first flag or text says nothing about later ones, but a first list of routes does.
      const firsts = possible(machine, first)
      if (firsts.every(isPrimitive)) return
      const state = new Either([...firsts, new Unknown('state')])
      const set = knownFunction(([next]) => {
        if (!(next instanceof Fn)) state.options = optionsOf(either([state, next]))
      })
      return [state, set]
    },
    // An effect may put the routes in a state.
    'react.useEffect': ([effect], machine) =>
      effect instanceof Fn && /\bset\w*(?:Rout|Menu)/.test(machine.textAt(effect.site))
        ? machine.call(effect, [])
        : undefined,
    'react.useContext': ([given], machine) => {
      const context = machine.force(given)
      return context instanceof Unknown && context.provided ? either([context.provided, new Unknown()]) : undefined
    },
    'react.useCallback': same,
    'react.cloneElement': same,
    'react.createElement': ([type, props, ...children], machine, site) => {
      const element = new Element(site, type, nameOf(type))
      spreadInto(element, props, { machine })
      if (children.length > 0) element.props.set('children', children)
      return machine.made(element)
    },
    'lodash.cloneDeep': same,
    'lodash.merge': (args, machine, site) => merge([args[0], mergeDeep(args, machine)], machine, site),
    'deepmerge.default': (args, machine) => mergeDeep(args.slice(0, 2), machine),
    ...Object.fromEntries(['clone', 'compact', 'orderBy', 'sortBy', 'uniqBy'].map((name) => [`lodash.${name}`, same])),
    'lodash.uniq': unique,
    'lodash.flatten': ([items], machine, site) => callMethod(machine, itemsOf(items, { machine }), 'flat', [], site),
    'lodash.concat': (args, machine, site) => callMethod(machine, [], 'concat', args, site),
    'lodash.keys': keys,
    'lodash.values': values,
    'lodash.map': onItems('map'),
    'lodash.flatMap': onItems('flatMap'),
    'lodash.filter': onItems('filter'),
    'lodash.forEach': onItems('forEach'),
    'lodash.each': onItems('forEach'),
    'vue.markRaw': same,
    'vue.reactive': same,
  } satisfies Record<string, Model>),
)

/** The result of a call to a well-known function, or undefined for any other. */
export function callLibrary(machine: Machine, callee: Unknown, args: Value[], site: Site): Value {
  const { file } = site
  const isContext = (value?: Unknown) => value?.name === 'context' && value.from?.from?.name === 'require'
  if (callee.name === 'keys' && isContext(callee.from)) return contextKeys(callee.from!.args!, machine, file)
  if (isContext(callee))
    return machine.importFrom(file, `./${posix.join(...texts([callee.args![0], args[0]], machine))}`, '*')
  const settings = validatedSettings(callee, args, machine)
  if (settings || callee.args || callee.from?.args) return settings
  const owner = callee.library?.replace(/^node:|^fast-|-es$|-extra$|\/(?:promises|posix)$/g, '') ?? callee.from?.name
  // A dependency container, as in `Container.get(Users)`.
  if (/^(?:get|resolve)$/.test(callee.name) && /container/i.test(callee.from?.name ?? '')) {
    const wanted = machine.force(args[0])
    if (wanted instanceof Fn && isClass(wanted.site.node)) return machine.construct(wanted, [], site)
  }
  // Lodash also offers each function as a module.
  const name = /^lodash(?:-es)?[./](\w+)(?:\.js)?$/.exec(owner ?? '')?.[1]
  return MODELS.get(name ? `lodash.${name}` : owner ? `${owner}.${callee.name}` : callee.name)?.(args, machine, site)
}
