import { posix } from 'node:path'
import type * as t from '@babel/types'
import { messageOf } from '../../platform/errors.ts'
import { isClass, parseCode } from '../ast.ts'
import { MARKS } from '../tree/hints.ts'
import { ImportResolver } from '../tree/imports.ts'
import { packageOf } from '../tree/packages.ts'
import { isScript } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { bundlerAliases } from './aliases.ts'
import { addMethods, initialize } from './classes.ts'
import { evaluateExpression } from './expressions.ts'
import { configDefaults } from './files.ts'
import { callLibrary } from './libraries.ts'
import { Module } from './modules.ts'
import { spreadInto } from './patterns.ts'
import { runBlock, runFunction } from './statements.ts'
import {
  either,
  Either,
  Fn,
  isPrimitive,
  isText,
  Obj,
  objectOf,
  optionsOf,
  possible,
  Ref,
  truthOf,
  Unknown,
} from './values.ts'
import type { Machine, Scope, Site, Value } from './values.ts'

const MAX_STEPS_PER_TASK = 500_000
const MAX_STEPS = 10_000_000
const MAX_RECURSION = 8
/** For a function that goes down a table, which ends by itself. */
const MAX_DESCENT = 24
/** For a call that leaves the files with routes and takes no data along, such as `connectDatabase()`. */
const MAX_STEPS_PER_DETOUR = 30_000
const ROUTE_MARKS = MARKS.clientRoutes | MARKS.serverRoutes | MARKS.routeTable

class LongDetour extends Error {}

const readProgram = (text: string, file: string) => ({ text, body: parseCode(text, file).program.body })

function fromJson(json: unknown): Value {
  if (typeof json !== 'object' || !json) return json as Value
  if (Array.isArray(json)) return json.map(fromJson)
  return objectOf(Object.entries(json).map(([key, item]) => [key, fromJson(item)]))
}

/**
 * Works out what a project's code computes, across files, without running it. It walks the syntax
 * tree with no access to the machine. What comes from a library or from run time stays `Unknown`,
 * and where that decides a branch, both branches count.
 */
export class Evaluator implements Machine {
  /** Each function, JSX element and call to something unknown, in the order they came up. */
  readonly log: Obj[] = []
  readonly called = new Set<t.Node>()
  readonly imports: ImportResolver
  readonly #modules = new Map<string, Module>()
  readonly #running: t.Node[] = []
  #steps = 0
  #stepsInAll = 0
  /** The steps of the detour that is under way. */
  #detour?: { steps: number }
  /** The functions whose detour was given up. */
  readonly #endless = new Set<t.Node>()

  constructor(readonly tree: SourceTree) {
    this.imports = new ImportResolver(tree, (dir) => bundlerAliases(this, dir))
  }

  /** Does a piece of work with a budget of its own. When it fails, its file is named as skipped. */
  attempt<T>(file: string, work: () => T): T | undefined {
    const [steps, detour] = [this.#steps, this.#detour]
    ;[this.#steps, this.#detour] = [0, undefined]
    try {
      return work()
    } catch (error) {
      this.tree.skipped.set(file, `read only in part: ${messageOf(error)}`)
    } finally {
      ;[this.#steps, this.#detour] = [steps, detour]
    }
  }

  spend(steps: number): void {
    if ((this.#stepsInAll += steps) > MAX_STEPS || (!this.#detour && (this.#steps += steps) > MAX_STEPS_PER_TASK)) {
      throw new Error('it computes too much')
    }
    if (this.#detour && (this.#detour.steps += steps) > MAX_STEPS_PER_DETOUR) throw new LongDetour()
  }

  made<T extends Obj>(value: T): T {
    this.log.push(value)
    return value
  }

  filesUnder(folder: string): string[] {
    return this.tree.under(folder)
  }

  cwdOf(file: string): string {
    return posix.resolve('/', packageOf(this.tree, file))
  }

  textAt({ file, node }: Site): string {
    return this.tree.derive(file, readProgram)?.text.slice(node.start!, node.end!) ?? ''
  }

  hasRead(file: string): boolean {
    return this.#modules.has(file)
  }

  module(file: string): Module {
    let module = this.#modules.get(file)
    if (module) return module
    const body = (isScript(file) && this.tree.derive(file, readProgram)?.body) || []
    this.#modules.set(file, (module = new Module(this, this.tree, file, body)))
    const { scope } = module
    this.attempt(file, () => runBlock(body, scope))
    return module
  }

  importFrom(file: string, specifier: string, exported: string, local = exported): Value {
    const target = isText(specifier) && this.imports.resolve(file, specifier)
    if (target) return new Ref(target, exported, local)
    const value = Object.assign(new Unknown(exported === '*' ? 'default' : exported), { library: specifier })
    // The `config` package is the app's own settings.
    if (specifier === 'config' && value.name === 'default')
      spreadInto(value, configDefaults(this, file), { machine: this })
    return value
  }

  /** One step along an import: the export itself, or the import that it passes on. */
  follow({ file, exported, name }: Ref, seen = new Set<string>()): Value {
    if (file.endsWith('.json')) {
      const json = fromJson(this.tree.json(file))
      return exported === '*' || exported === 'default' ? json : this.get(json, exported)
    }
    if (!isScript(file) || seen.has(file)) return new Unknown(name)
    seen.add(file)
    const module = this.module(file)
    if (!module.isEsm) {
      const whole = module.commonJs
      const member = exported === '*' ? undefined : this.get(whole, exported)
      return exported === '*' || exported === 'default' ? (member ?? whole) : (member ?? new Unknown(name))
    }
    if (exported === '*') {
      const inherited = module.stars.map((star) => this.follow(new Ref(star, '*'), seen))
      const own = [...module.exports.keys()].map((key) => [key, new Ref(file, key)] as const)
      return objectOf([...inherited.flatMap((each) => (each instanceof Obj ? [...each.props] : [])), ...own])
    }
    if (module.exports.has(exported)) return module.exports.get(exported)!()
    const star = module.stars.find((each) => this.#exports(each, exported, seen))
    return star ? new Ref(star, exported, name) : new Unknown(name)
  }

  #exports(file: string, name: string, seen: Set<string>): boolean {
    if (seen.has(file)) return false
    seen.add(file)
    const words = this.tree.derive(file, asText) ?? ''
    if (!words.includes(name) && !/export\s*\*/.test(words)) return false
    const { exports, stars } = this.module(file)
    return exports.has(name) || stars.some((star) => this.#exports(star, name, seen))
  }

  force(value: Value): Value {
    for (let hops = 0; value instanceof Ref; hops++) value = hops < 30 ? this.follow(value) : new Unknown(value.name)
    return value
  }

  get(from: Value, key: string): Value {
    if (from instanceof Ref && from.exported === '*') return new Ref(from.file, key)
    const object = this.force(from)
    if (object instanceof Either) return either(object.options.map((option) => this.get(option, key)))
    if (Array.isArray(object) || isText(object)) {
      if (key === 'length') return Array.isArray(object) && object.some(isUnknown) ? new Unknown() : object.length
      return object[Number(key)]
    }
    if (!(object instanceof Obj)) return undefined
    const value = object.own(key)
    if (value instanceof Fn && 'kind' in value.site.node && value.site.node.kind === 'get')
      return this.call(value, [], object)
    if (key === 'prototype' && object instanceof Fn) return object.props.getOrInsert(key, new Obj())
    if (value !== undefined || !object.open) return value
    if (!(object instanceof Unknown)) return new Unknown(key)
    // Express's place for an app's own values.
    if (key === 'locals') return object.props.set(key, object.member(key)).get(key)
    return key === 'default' ? object : object.member(key)
  }

  evaluate(node: t.Node, scope: Scope): Value {
    this.spend(1)
    return evaluateExpression(node, scope)
  }

  call(callee: Value, args: Value[], self?: Value, site?: Site): Value {
    const results = possible(this, callee).map((fn) => {
      if (fn instanceof Fn) return this.#run(fn, args, self ?? fn.self)
      if (!(fn instanceof Unknown)) return new Unknown()
      if (fn.name === 'Boolean') return truthOf(this.force(args[0])) ?? fn
      if (fn.behaves) return fn.behaves(args)
      return (site && callLibrary(this, fn, args, site)) ?? this.made(fn.called(args, site))
    })
    return either(results)
  }

  #run(fn: Fn, args: Value[], self: Value): Value {
    const { node, file } = fn.site
    // Recursion over data that is not known would never reach its end.
    const depth = this.#running.filter((each) => each === node).length
    const subjects = possible(this, depth && args[0])
    const descends = subjects.every((each) => Array.isArray(each) || each?.constructor === Obj)
    if (depth >= (subjects.some(isUnknown) ? 1 : descends ? MAX_DESCENT : MAX_RECURSION)) return new Unknown()
    const outer = this.#detour
    const isAside = !(this.tree.hints(file).marks & ROUTE_MARKS)
    if (!isAside) this.#detour = undefined
    else if (outer || !args.some(holdsData)) {
      if (this.#endless.has(node)) return new Unknown()
      this.#detour ??= { steps: 0 }
    }
    const stepsBefore = this.#detour?.steps ?? 0
    this.called.add(node)
    fn.wasCalled = true
    this.#running.push(node)
    try {
      if (isClass(node)) return void (self instanceof Obj && initialize(fn, node, self, args))
      const result = either(runFunction(node, fn.scope, args, self))
      if (result instanceof Fn && result.scope !== fn.scope && result.site.file === file) result.wraps ??= args
      return result
    } catch (error) {
      if (!(error instanceof LongDetour)) throw error
      if (stepsBefore < MAX_STEPS_PER_DETOUR / 2) this.#endless.add(node)
      if (outer) throw error
      return new Unknown()
    } finally {
      this.#running.pop()
      this.#detour = outer
    }
  }

  construct(callee: Value, args: Value[], site?: Site): Value {
    const fn = this.force(callee)
    if (!(fn instanceof Fn)) return this.call(fn, args, undefined, site)
    const self = Object.assign(new Obj(site), { open: true })
    addMethods(fn, self)
    const result = this.#run(fn, args, self)
    return result instanceof Obj ? result : self
  }
}

/** Whether a value may be a table of routes, a part of one, or a router. */
const holdsData = (value: Value) =>
  optionsOf(value).some((each) => (each instanceof Unknown ? each.library?.startsWith('express') : !isPrimitive(each)))
const asText = (text: string) => text
const isUnknown = (value: Value) => value instanceof Unknown
