import { KeyedList } from './maps.ts'
import { itemsOf } from './patterns.ts'
import { either, Fn, HOLE, isPrimitive, isText, Obj, textOf, truthOf, Unknown } from './values.ts'
import type { Machine, Site, Value } from './values.ts'

const STRING_METHODS = new Set(
  `replace replaceAll toLowerCase toUpperCase trim slice substring substr split concat startsWith endsWith includes
  indexOf lastIndexOf charAt toString match`.split(/\s+/),
)
/** Keeps a project's own regular expression from running long. */
const MAX_SUBJECT = 300

function arrayMethod(machine: Machine, list: Value[], key: string, args: Value[]): Value {
  const [first, second] = args
  const each = () => list.slice().map((item, i) => machine.call(first, [item, i, list]))
  const truths = () => each().map((result) => truthOf(machine.force(result)))
  const flat = (items: Value[]) =>
    items.flatMap((item) => itemsOf(item, { machine }).concat(isPrimitive(machine.force(item)) ? [item] : []))
  if (key !== 'push') machine.spend(list.length)
  switch (key) {
    case 'map':
    case 'forEach':
      return each()
    case 'flatMap':
      return flat(each())
    case 'flat':
      return flat(list)
    case 'concat':
      return [...list, ...flat(args)]
    case 'filter': {
      const kept = truths()
      return list.filter((_, i) => kept[i] !== false)
    }
    case 'find': {
      const found = truths()
      const end = found.includes(true) ? found.indexOf(true) : list.length
      return either(list.filter((_, i) => i <= end && found[i] !== false))
    }
    case 'reduce':
      return list
        .slice(args.length > 1 ? 0 : 1)
        .reduce((sum, item, i) => machine.call(first, [sum, item, i]), args.length > 1 ? second : list[0])
    case 'push':
    case 'unshift':
      return list[key](...args)
    // A `Set` is read as a list.
    case 'add':
      return list.includes(first) ? list : (list.push(first), list)
    case 'entries':
      return list.map((item, i) => [i, item])
    case 'splice':
      // Only a list that is emptied is certain to lose its items: an unknown item may stand for any number.
      if (first === 0 && (args.length === 1 || Number(second) >= list.length)) list.length = 0
      return list.push(...args.slice(2))
    case 'pop':
    case 'shift':
      return list[key]()
    case 'at':
      return typeof first === 'number' ? list.at(first) : new Unknown()
    case 'slice':
      return args.every(isPrimitive) ? list.slice(first as number, second as number) : list.slice()
    case 'sort':
    case 'toSorted':
    case 'reverse':
    case 'values':
      return list
    case 'join':
      return list.map((item) => textOf(machine.force(item) ?? '')).join(textOf(first ?? ','))
    case 'includes':
      return [first, ...list].every(isPrimitive) ? list.includes(first) : new Unknown()
    default:
      return new Unknown()
  }
}

/** `text.replace(pattern, replacer)`, where the replacer is a function. */
function replaced(machine: Machine, text: string, key: string, [pattern, replacer]: Value[]): Value {
  if (!isText(text) || text.length > MAX_SUBJECT || !(isText(pattern) || pattern instanceof RegExp))
    return new Unknown()
  return text[key as 'replace'](pattern, (...found) => textOf(machine.force(machine.call(replacer, found))))
}

function stringMethod(text: string, key: string, args: Value[]): Value {
  const isPlain = args.every((arg) => isPrimitive(arg) || arg instanceof RegExp)
  // An edit keeps the holes of a string, but a question about it has no certain answer.
  const isAnswerable = isText(text) || /^(?:replace|trim|concat)/.test(key)
  if (!STRING_METHODS.has(key) || !isPlain || !isAnswerable || text.length > MAX_SUBJECT) return new Unknown()
  const result = (text[key as 'concat'] as (...values: unknown[]) => Value).apply(text, args)
  return typeof result === 'string' && result.length > MAX_SUBJECT * 4 ? HOLE : result
}

/** `self.key(...args)`. A promise is read as the value that it resolves to. */
export function callMethod(machine: Machine, self: Value, key: string, args: Value[], site: Site): Value {
  const isOwn = self instanceof Obj && self.own(key) !== undefined
  // An app that a promise hands on is no promise itself.
  if (!isOwn && (!(self instanceof Unknown) || self.library === 'express')) {
    if (key === 'then') return machine.call(args[0], [self])
    if (key === 'catch' || key === 'finally') return self
  }
  if (self instanceof Unknown && !isOwn) {
    // A list that is not known may be empty, and then leaves these as they are.
    const kept = machine.force(args[key === 'reduce' ? 1 : 0])
    if (/^(?:reduce|concat)$/.test(key) && Array.isArray(kept) && kept.length > 0) return [...kept, self.member(key)]
  }
  if (Array.isArray(self)) return arrayMethod(machine, self, key, args)
  if (self instanceof KeyedList)
    return self.invoke(
      machine,
      key,
      args.map((arg, i) => (i === 0 ? machine.force(arg) : arg)),
    )
  const forced = () => args.map((arg) => machine.force(arg))
  if (typeof self === 'string' && key.startsWith('replace') && forced()[1] instanceof Fn)
    return replaced(machine, self, key, forced())
  if (typeof self === 'string') return stringMethod(self, key, forced())
  if (self instanceof RegExp && (key === 'test' || (key === 'exec' && !self.global))) {
    const found = isText(args[0]) ? stringMethod(args[0], 'match', [self]) : new Unknown()
    return found instanceof Unknown || key === 'exec' ? found : !!found
  }
  if ((self instanceof Fn || (self instanceof Unknown && self.from && !self.args)) && !isOwn) {
    if (key === 'bind') return self
    if (key === 'call') return machine.call(self, args.slice(1), args[0], site)
    if (key === 'apply') return machine.call(self, itemsOf(args[1], { machine }), args[0], site)
  }
  return machine.call(machine.get(self, key), args, self, site)
}
