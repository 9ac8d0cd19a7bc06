import { posix } from 'node:path'
import { Evaluator } from '../eval/evaluator.ts'
import type { Route } from '../routes/route.ts'
import { MARKS } from '../tree/hints.ts'
import type { ImportResolver } from '../tree/imports.ts'
import { packageOf } from '../tree/packages.ts'
import { isScript, isTestFile } from '../tree/file-kinds.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import type { ApiCall } from './code-facts.ts'
import { plainName, type Control, type Form } from './controls.ts'
import { readOutline, type Link, type Unit } from './outline.ts'
import { translator } from './translations.ts'

/** What a route's code puts on its page. */
export interface Page {
  forms: Form[]
  /** Its fields, buttons, links and dialogs, and whatever else has a test id. */
  controls: Control[]
  apiCalls: ApiCall[]
}

/** How many imports deep a page is followed, and through how many declarations. */
const MAX_DEPTH = 6
const MAX_UNITS = 600

const isReadable = (file: string) =>
  isScript(file) || /\.(?:vue|svelte|html|ejs|hbs|handlebars|njk|mustache)$/.test(file)

/** The calls of these declarations, without those in a service's methods that nothing reaches. */
function callsMadeBy(units: Unit[]): ApiCall[] {
  const services = units.flatMap(({ methods }) => methods ?? [])
  const reached = new Set(
    services.length > 0 ? ['', ...units.flatMap(({ methods, uses }) => (methods ? [] : [...uses]))] : [],
  )
  for (const name of reached)
    for (const methods of services) for (const each of methods.get(name) ?? []) reached.add(each)
  const isUsed = (unit: Unit, method: string) =>
    /^(?:query|queryFn|constructor)$/.test(method) ||
    (unit.methods ? reached.has(method) : units.some((other) => other !== unit && other.uses.has(method)))
  return units.flatMap((unit) =>
    unit.calls.flatMap(({ call, method }) => (!method || isUsed(unit, method) ? call : [])),
  )
}

export class PageReader {
  readonly #imports: ImportResolver
  readonly #exports = new Map<string, [file: string, unit: Unit][]>()
  readonly #translate: ReturnType<typeof translator>
  #components?: Map<string, string>

  constructor(private readonly tree: SourceTree) {
    this.#imports = new Evaluator(tree).imports
    this.#translate = translator(tree)
  }

  /** The file of a component that a template names without an import, as in Nuxt and Angular. */
  #component(tag: string, from: string): string | undefined {
    const { tree } = this
    this.#components ??= new Map(
      tree.files.flatMap((file) => {
        const path = /(?:^|\/)components\/(.+?)(?:\/index)?\.vue$|([^/]+)\.component\.ts$/
          .exec(file)
          ?.slice(1)
          .find(Boolean)
        const names = path && !isTestFile(file) ? [path, posix.basename(path)] : []
        return names.map((name) => [`${packageOf(tree, file)} ${plainName(name)}`, file] as const)
      }),
    )
    const names = from.endsWith('.vue') ? [tag] : [tag, tag.replace(/^\w+-/, '')]
    return names.map((name) => this.#components!.get(`${packageOf(tree, from)} ${plainName(name)}`)).find(Boolean)
  }

  /** The declarations behind an export, through any barrels. */
  #exported(file: string, name: string): [file: string, unit: Unit][] {
    const key = `${file} ${name}`
    if (this.#exports.has(key)) return this.#exports.get(key)!
    this.#exports.set(key, [])
    const outline = isReadable(file) ? this.tree.derive(file, readOutline) : undefined
    if (!outline) return []
    const { units, names, stars } = outline
    const target = names.get(`export ${name}`)
    const isWhole =
      name === '*' ||
      !isScript(file) ||
      (stars.length === 0 && ![...names.keys()].some((each) => each.startsWith('export ')))
    // A barrel stands for all that it passes on.
    const passedOn = [...names].filter(([each]) =>
      units.length > 0 ? each === 'export default' : each.startsWith('export '),
    )
    const found = isWhole
      ? [
          ...units.map((unit): [string, Unit] => [file, unit]),
          ...passedOn.flatMap(([, each]) => this.#behind(file, each)),
        ]
      : target
        ? this.#behind(file, target)
        : stars.flatMap((from) => this.#behind(file, { from, name }))
    this.#exports.set(key, found)
    return found
  }

  #behind(file: string, target: Unit | Link): [file: string, unit: Unit][] {
    if (!('from' in target)) return [[file, target]]
    const resolved = this.#imports.resolve(file, target.from)
    // A page that imports the router would otherwise hold every other page.
    const isRouter = resolved && isScript(resolved) && this.tree.hints(resolved).marks & MARKS.routeTable
    return resolved && !isRouter ? this.#exported(resolved, target.name) : []
  }

  /** The page of a route. What its layouts add is left out, since every page would repeat it. */
  read(route: Pick<Route, 'file' | 'kind' | 'layouts'> & Partial<Route>): Page {
    const starts = route.framework === 'express' ? route.layouts : route.kind === 'page' ? [route.file] : []
    const staysInFile = route.framework !== 'express' && route.file === route.declaredAt?.file
    const units = new Map<Unit, { file: string; depth: number }>()
    const add = (found: [string, Unit][], depth: number) => {
      for (const [file, unit] of found) if (!units.has(unit) && units.size < MAX_UNITS) units.set(unit, { file, depth })
    }
    for (const file of starts) add(this.#exported(file, '*'), 0)
    for (const [unit, { file, depth }] of units) {
      if (depth >= MAX_DEPTH || staysInFile) continue
      const { names } = this.tree.derive(file, readOutline)!
      for (const target of [...[...unit.uses].flatMap((name) => names.get(name) ?? []), ...unit.links]) {
        add(this.#behind(file, target), depth + Number('from' in target))
      }
      for (const tag of unit.components) add(this.#exported(this.#component(tag, file) ?? '', '*'), depth + 1)
    }

    const all = [...units.keys()]
    const validations = new Map(all.flatMap((unit) => unit.validations).reverse())
    const complete = (control: Control): Control => {
      const more = control.kind === 'field' && validations.get(control.name ?? control.id ?? '')
      const label = control.label && this.#translate(control.label, control.file)
      return { ...control, label, ...(more && { rules: [...new Set([...(control.rules ?? []), ...more])] }) }
    }
    const controls = new Map(all.flatMap((unit) => unit.controls).map((control) => [control, complete(control)]))
    const completed = (list: Control[]) => list.map((control) => controls.get(control)!)
    return {
      forms: all
        .flatMap((unit) => unit.forms)
        .map((form) => ({ ...form, fields: completed(form.fields), buttons: completed(form.buttons) })),
      controls: [...controls.values()],
      apiCalls: [...new Map(callsMadeBy(all).map((call) => [`${call.method} ${call.url}`, call])).values()],
    }
  }
}
