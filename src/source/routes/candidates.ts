import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { MARKS } from '../tree/hints.ts'
import { dependency, manifestOf, packageOf } from '../tree/packages.ts'
import { isComponentFile, isScript, isTestFile } from '../tree/file-kinds.ts'

/** How many imports may lie between a component and the routes that it renders. */
const REACH = 3
/** The same, for routes that were found but not placed. */
const FAR = 8
/** Libraries that load files which nothing imports. */
const LOADERS = ['consign', 'express-load', 'glob', 'require-all', 'require-dir', 'require-directory']

const TEST_LIBRARY =
  /^(?:@testing-library\/|@vue\/test-utils|@angular\/\w+\/testing|@storybook\/|(?:vitest|supertest|enzyme)$)/
/** What stands in for a part of the app. Routes in such a file count only when the app's own lead there. */
const STAND_IN =
  /(?:^|\/)(?:stories|storybook|specs?)\/|(?:^|\/)(?:mocks?[-_.]?(?:api|server|backend)|(?:api|server|backend)[-_.]?mocks?|setup-?tests?|test[-_]?(?:helpers?|setup|wrappers?))[/.]|\.(?:mock|fixture)s?\.\w+$/i
const VENDORED = /(?:^|\/)(?:bower_components|(?:public|static)\/(?:js|libs?|vendors?|bundles))\//

function stemOf(path: string): string {
  const bare = path.replace(/(?:\/index)?(?:\.[cm]?[jt]sx?)?\/?$/, '')
  return bare.slice(bare.lastIndexOf('/') + 1)
}

/** Chooses the few files of a project that are worth parsing for routes. */
export class Candidates {
  readonly #marked: string[]
  readonly #leads = new Map<string, boolean>()
  readonly #imports = new Map<string, string[]>()
  readonly #imported: Set<string>

  constructor(private readonly evaluator: Evaluator) {
    const { tree } = evaluator
    const scripts = tree.files.filter(
      (file) => isScript(file) && !isTestFile(file) && !STAND_IN.test(file) && !VENDORED.test(file),
    )
    this.#marked = scripts.filter((file) => tree.hints(file).marks > 0)
    const specifiers = new Set<string>()
    for (const file of [...scripts, ...tree.files.filter(isComponentFile)]) {
      for (const specifier of tree.hints(file).imports) specifiers.add(specifier)
    }
    this.#imported = new Set(Array.from(specifiers, stemOf))
  }

  /** Whether any import may name the file or the library. An `index` file has too many names to tell. */
  isImported(name: string): boolean {
    return this.#imported.has(stemOf(name)) || /(?:^|\/)index\.\w+$/.test(name)
  }

  all(mark: number): string[] {
    return this.#marked.filter((file) => {
      const hints = this.evaluator.tree.hints(file)
      return hints.marks & mark && !hints.imports.some((name) => TEST_LIBRARY.test(name))
    })
  }

  /** The files with a mark, without those that are plainly left over, such as `App.old.tsx`. */
  used(mark: number): string[] {
    const { tree } = this.evaluator
    const isUsed = (file: string) => {
      if (this.isImported(file) || /^(?:main|app|server|root)$/i.test(stemOf(file))) return true
      const home = packageOf(tree, file)
      if (tree.hints(file).marks & MARKS.entry || LOADERS.some((name) => dependency(tree, home, name))) return true
      const { main, scripts } = manifestOf(tree, home)
      return JSON.stringify([main, scripts]).includes(posix.basename(file))
    }
    const files = this.all(mark)
    const used = new Set(files.filter(isUsed))
    const isRouter = (file: string) => tree.hints(file).marks & MARKS.router
    const [inUse, withRouter] = [[...used], [...used].filter(isRouter)].map(
      (list) => new Set(list.map((file) => packageOf(tree, file))),
    )
    // A package's only router is no leftover, whatever starts it.
    return files.filter((file) => used.has(file) || !(isRouter(file) ? withRouter : inUse)!.has(packageOf(tree, file)))
  }

  #importsOf(file: string): string[] {
    const { tree, imports } = this.evaluator
    return this.#imports.getOrInsertComputed(file, () =>
      isScript(file) ? tree.hints(file).imports.flatMap((specifier) => imports.resolve(file, specifier) ?? []) : [],
    )
  }

  /** How many imports lead from a file to each other one, without a way through those to avoid. */
  distancesFrom(start: string, avoid: Set<string>): Map<string, number> {
    const distances = new Map([[start, 0]])
    for (const [file, hops] of distances) {
      for (const next of hops < FAR ? this.#importsOf(file) : []) {
        if (!distances.has(next) && !avoid.has(next)) distances.set(next, hops + 1)
      }
    }
    return distances
  }

  readonly leadsToRoutes = (file: string, reach = REACH): boolean => {
    if (isScript(file) && this.evaluator.tree.hints(file).marks & MARKS.clientRoutes) return true
    if (reach === 0) return false
    return this.#leads.getOrInsertComputed(`${reach} ${file}`, () =>
      this.#importsOf(file).some((each) => this.leadsToRoutes(each, reach - 1)),
    )
  }
}
