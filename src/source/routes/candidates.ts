import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { MARKS } from '../tree/hints.ts'
import { manifestOf, packageOf } from '../tree/packages.ts'
import { isScript, isTestFile } from '../tree/source-tree.ts'

/** How many imports may lie between a component and the routes that it renders. */
const REACH = 3

const stemOf = (path: string) =>
  path
    .replace(/\.(?:[cm]?[jt]sx?)$/, '')
    .replace(/\/(?:index)?$/, '')
    .split('/')
    .at(-1)!

/** Chooses the few files of a project that are worth parsing for routes. */
export class Candidates {
  readonly #scripts: string[]
  readonly #leads = new Map<string, boolean>()
  readonly #imported = new Set<string>()

  constructor(private readonly evaluator: Evaluator) {
    const { tree } = evaluator
    this.#scripts = tree.files.filter((file) => isScript(file) && !isTestFile(file))
    const specifiers = new Set<string>()
    for (const file of [...this.#scripts, ...tree.files.filter((each) => /\.(?:vue|svelte)$/.test(each))]) {
      for (const specifier of tree.hints(file).imports) specifiers.add(specifier)
    }
    for (const specifier of specifiers) this.#imported.add(stemOf(specifier))
  }

  /** Whether any import may name the file. An `index` file has too many names to tell. */
  isImported(file: string): boolean {
    return this.#imported.has(stemOf(file)) || /(?:^|\/)index\.\w+$/.test(file)
  }

  /** The files with a mark, without those that are plainly left over, such as `App.old.tsx`. */
  marked(mark: number): string[] {
    const { tree } = this.evaluator
    const files = this.#scripts.filter((file) => tree.hints(file).marks & mark)
    const isUsed = (file: string) => {
      if (this.isImported(file) || /^(?:main|app|server|root)$/i.test(stemOf(file))) return true
      const { main, scripts } = manifestOf(tree, packageOf(tree, file))
      return !!(tree.hints(file).marks & MARKS.entry) || JSON.stringify([main, scripts]).includes(posix.basename(file))
    }
    const inUse = new Set(files.filter(isUsed).map((file) => packageOf(tree, file)))
    return files.filter((file) => isUsed(file) || !inUse.has(packageOf(tree, file)))
  }

  readonly leadsToRoutes = (file: string, reach = REACH): boolean => {
    const { tree, imports } = this.evaluator
    if (!isScript(file)) return false
    const hints = tree.hints(file)
    if (hints.marks & MARKS.clientRoutes || reach === 0) return !!(hints.marks & MARKS.clientRoutes)
    const key = `${reach}${file}`
    if (!this.#leads.has(key)) {
      const leads = hints.imports.some((specifier) => {
        const target = imports.resolve(file, specifier)
        return !!target && this.leadsToRoutes(target, reach - 1)
      })
      this.#leads.set(key, leads)
    }
    return this.#leads.get(key)!
  }
}
