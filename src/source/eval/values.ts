import type * as t from '@babel/types'

/** What an expression is known to be without running it. */
export type Value = string | number | boolean | null | undefined | RegExp | Value[] | Obj | Ref | Either

export interface Site {
  file: string
  node: t.Node
}

export class Obj {
  #props?: Map<string, Value>
  /** Whether it may have more properties than those known. */
  open = false

  constructor(readonly site?: Site) {}

  /** Made on first use: most values from libraries never have any. */
  get props(): Map<string, Value> {
    return (this.#props ??= new Map())
  }

  own(key: string): Value {
    return this.#props?.get(key)
  }
}

/** A value from a library or from run time. It remembers how it was reached, which is how routers are recognised. */
export class Unknown extends Obj {
  override open = true
  /** The package that it came from. */
  library?: string
  /** What it is a member of, or for a call, what was called. */
  from?: Unknown
  /** Present when it is the result of a call. */
  args?: Value[]
  /** What a call to it does, when that much is known. */
  behaves?: (args: Value[]) => Value
  /** For a React context, what its providers hold. */
  provided?: Value

  constructor(
    readonly name = '',
    site?: Site,
  ) {
    super(site)
  }

  #next(name: string, site?: Site, args?: Value[]): Unknown {
    const next = new Unknown(name, site)
    next.library = this.library
    next.from = this
    next.args = args
    return next
  }

  member(name: string): Unknown {
    return this.#next(name)
  }

  called(args: Value[], site?: Site): Unknown {
    return this.#next(this.name, site, args)
  }
}

/** A function or a class. */
export class Fn extends Obj {
  declare readonly site: Site & { node: t.Function | t.Class }
  name = ''
  self?: Value
  wasCalled = false
  /** The arguments of the call that returned it: for a higher-order component, what it wraps. */
  wraps?: Value[]
  decorators: Value[] = []

  constructor(
    site: Fn['site'],
    readonly scope: Scope,
  ) {
    super(site)
  }
}

/** A JSX element. */
export class Element extends Obj {
  declare readonly site: Site

  constructor(
    site: Site,
    readonly type: Value,
    readonly name: string,
  ) {
    super(site)
  }
}

/** An export of a project file, which is read only when its value is needed. `*` is the whole module. */
export class Ref {
  constructor(
    readonly file: string,
    readonly exported: string,
    readonly name = exported,
  ) {}
}

/** One of several values, chosen at run time. */
export class Either {
  constructor(public options: Value[]) {}
}

const MAX_OPTIONS = 64
/** More of them say nothing more, and each would be worked on by itself. */
const MAX_BLANKS = 3

const isBlank = (value: Value) => value instanceof Unknown && !value.library

export const optionsOf = (value: Value): Value[] => (value instanceof Either ? value.options : [value])

export function either(values: Value[]): Value {
  if (values.length === 1) return values[0]
  let unknowns = 0
  const options = [...new Set(values.flatMap(optionsOf))].filter((each) => !isBlank(each) || unknowns++ < MAX_BLANKS)
  if (options.length > MAX_OPTIONS) options.splice(MAX_OPTIONS - 1, Infinity, new Unknown())
  return options.length > 1 ? new Either(options) : options[0]
}

export const knownFunction = (behaves: Unknown['behaves']) => Object.assign(new Unknown(), { behaves })

export function objectOf(entries: Iterable<readonly [string, Value]>): Obj {
  const object = new Obj()
  for (const [key, value] of entries) object.props.set(key, value)
  return object
}

/** Stands in a string for a piece that is not known. */
export const HOLE = '\0'
/** Stands in a string for React Router 5's `match.path` or `match.url`: the path of the route above. */
export const PARENT_PATH = '\x01'

export function textOf(value: Value): string {
  if (typeof value !== 'object' || value === null) return String(value)
  const isMatch =
    value instanceof Unknown && /^(?:path|url)$/.test(value.name) && /match$/i.test(value.from?.name ?? '')
  return isMatch ? PARENT_PATH : HOLE
}

export const isText = (value: Value): value is string => typeof value === 'string' && !/[\0\x01]/.test(value)

export const isPrimitive = (value: Value) =>
  typeof value === 'string' ? isText(value) : !value || typeof value !== 'object'

/** Undefined when only run time can tell. */
export function truthOf(value: Value): boolean | undefined {
  if (value instanceof Unknown || value === HOLE) return
  if (!(value instanceof Either)) return !!value
  const [first, ...rest] = value.options.map(truthOf)
  return rest.every((truth) => truth === first) ? first : undefined
}

export const nameOf = (value: Value) =>
  value instanceof Ref || value instanceof Fn || value instanceof Unknown || value instanceof Element ? value.name : ''

/** What the parts of the evaluator ask of the whole. */
export interface Machine {
  evaluate(node: t.Node, scope: Scope): Value
  call(callee: Value, args: Value[], self?: Value, site?: Site): Value
  construct(callee: Value, args: Value[], site?: Site): Value
  /** Follows imports to the value itself. */
  force(value: Value): Value
  get(object: Value, key: string): Value
  importFrom(file: string, specifier: string, exported: string, local?: string): Value
  /** Counts work, and throws when there was too much. */
  spend(steps: number): void
  made<T extends Obj>(value: T): T
  textAt(site: Site): string
  /** The project's files below a folder, relative to it. */
  filesUnder(folder: string): string[]
  /** The folder that a file's program is started in: its package's. */
  cwdOf(file: string): string
}

/** A well-known function. Gives undefined when it cannot tell, and the call then stays unknown. */
export type Model = (args: Value[], machine: Machine, site: Site) => Value

export class Scope {
  readonly vars = new Map<string, Value>()
  /** How many branches around this code may or may not run. */
  doubt: number
  /** What the enclosing function has returned so far. */
  returns: Value[]

  constructor(
    readonly machine: Machine,
    readonly file: string,
    readonly parent?: Scope,
  ) {
    this.doubt = parent?.doubt ?? 0
    this.returns = parent?.returns ?? []
  }

  child(doubtful = false): Scope {
    const scope = new Scope(this.machine, this.file, this)
    if (doubtful) scope.doubt++
    return scope
  }

  /** The function's or the module's own scope, where a `var` lives. */
  get hoisted(): Scope {
    return this.vars.has('arguments') || !this.parent?.parent ? this : this.parent.hoisted
  }

  owner(name: string): Scope | undefined {
    return this.vars.has(name) ? this : this.parent?.owner(name)
  }

  lookup(name: string): Value {
    const owner = this.owner(name)
    return owner ? owner.vars.get(name) : name === 'undefined' ? undefined : new Unknown(name)
  }

  assign(name: string, value: Value): void {
    const owner = this.owner(name) ?? this
    const before = owner.vars.get(name)
    owner.vars.set(name, this.doubt > owner.doubt && before !== undefined ? either([before, value]) : value)
  }

  at(node: t.Node): Site {
    return { file: this.file, node }
  }
}

/** Every value that this may be, with imports followed. */
export function possible(machine: Machine, value: Value): Value[] {
  const forced = machine.force(value)
  return forced instanceof Either ? forced.options.flatMap((option) => optionsOf(machine.force(option))) : [forced]
}

/** The items of a list at any depth, or the value itself when it is no list. */
export function flatten(machine: Machine, value: Value, seen = new Set<Value>()): Value[] {
  return possible(machine, value).flatMap((option) => {
    if (!Array.isArray(option)) return [option]
    if (seen.has(option)) return []
    seen.add(option)
    return option.flatMap((item) => flatten(machine, item, seen))
  })
}

/** The strings that are fully known among what a value may be or hold. */
export const textsOf = (machine: Machine, value: Value) => flatten(machine, value).filter(isText)
