import { isBuiltin } from 'node:module'
import { posix } from 'node:path'
import { dependency, foldersUp, manifestOf, packageFolders, packageOf } from './packages.ts'
import type { SourceTree } from './source-tree.ts'

const EXTENSIONS = ['.ts', '.tsx', '.js', '.jsx', '.mjs', '.cjs', '.mts', '.vue', '.svelte', '.json']
const ENDINGS = ['', ...EXTENSIONS, ...EXTENSIONS.map((extension) => `/index${extension}`)]
const TS_CONFIGS = ['tsconfig.json', 'tsconfig.app.json', 'jsconfig.json', 'tsconfig.base.json']
const ALIAS_SIGN = /^\/?[@~$#]+\/?/
/** Stands for the last resort, which differs from file to file: a folder above the one that imports. */
const NEARBY = '\0'

interface TsConfig {
  extends?: string | string[]
  compilerOptions?: { baseUrl?: string; paths?: unknown }
}

interface Aliases {
  baseUrl?: string
  paths?: { dir: string; map: unknown }
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn)

/** Where a map such as tsconfig's `paths` or a package's `exports` sends a name, the most specific entry first. */
function mapped(map: unknown, name: string): string[] {
  return Object.entries(map ?? {})
    .sort(([a], [b]) => b.length - a.length)
    .flatMap(([key, targets]) => {
      const [before = '', after] = key.split('*')
      if (after === undefined) return key === name ? stringsIn(targets) : []
      if (!name.startsWith(before) || !name.endsWith(after)) return []
      const middle = name.slice(before.length, name.length - after.length)
      return stringsIn(targets).map((target) => target.replace('*', () => middle))
    })
}

/** Finds the project file behind an import. It needs no node_modules and no generated config. */
export class ImportResolver {
  readonly #aliases = new Map<string, Aliases[]>()
  readonly #bundlerAliases = new Map<string, unknown>()
  readonly #resolved = new Map<string, string | undefined>()
  readonly #scopes = new Map<string, string>()
  readonly #workspaces: Map<string | undefined, string>

  constructor(
    private readonly tree: SourceTree,
    private readonly readBundlerAliases: (dir: string) => unknown,
  ) {
    this.#workspaces = new Map(packageFolders(tree).map((dir) => [manifestOf(tree, dir).name, dir]))
  }

  /** Undefined for a library, and for what is not in the project. */
  resolve(from: string, specifier: string): string | undefined {
    const dir = posix.dirname(from)
    if (/^\.\.?(?:\/|$)/.test(specifier)) return this.#file(posix.join(dir, specifier))
    if (/^\/[^@#]/.test(specifier)) return this.#file(posix.join('.', specifier))
    const scope = this.#scopeOf(dir)
    const found = this.#resolved.getOrInsertComputed(`${scope}\n${specifier}`, () => this.#bare(scope, specifier))
    // A file such as `src/config.js` may import the library of its own name.
    const other = found === from ? this.#bare(scope, specifier, from) : found
    if (other !== NEARBY) return other
    const plain = specifier.replace(ALIAS_SIGN, '')
    const near = foldersUp(dir).map((each) => this.#file(posix.join(each, plain)))
    return near.findLast((file) => file && file !== from)
  }

  /** The nearest folder whose config can change what an import names. The files below it share their answers. */
  #scopeOf(dir: string): string {
    return this.#scopes.getOrInsertComputed(dir, () =>
      dir === '.' || [...TS_CONFIGS, 'package.json', 'project.json'].some((name) => this.tree.has(`${dir}/${name}`))
        ? dir
        : this.#scopeOf(posix.dirname(dir)),
    )
  }

  #file(path: string): string | undefined {
    // TypeScript sources are imported by the name of their output.
    for (const stem of [path.replace(/\/$/, ''), path.replace(/\.[cm]?jsx?$/, '')]) {
      const start = stem.replace(/^\.\//, '')
      for (const ending of ENDINGS) {
        const file = start === '.' && ending.startsWith('/') ? ending.slice(1) : start + ending
        if (this.tree.has(file)) return file
      }
    }
  }

  #bare(scope: string, specifier: string, except?: string): string | undefined {
    for (const path of this.#candidates(scope, specifier)) {
      const file = path === NEARBY ? path : this.#file(path)
      if (file && file !== except) return file
    }
  }

  *#candidates(scope: string, specifier: string): Generator<string> {
    const { tree } = this
    const aliases = this.#aliasesIn(scope)
    for (const { baseUrl, paths } of aliases) {
      for (const target of mapped(paths?.map, specifier)) yield posix.join(baseUrl ?? paths!.dir, target)
    }
    const home = packageOf(tree, `${scope}/`)
    for (const target of mapped(manifestOf(tree, home).imports, specifier)) yield posix.join(home, target)

    const [, name = '', subpath = ''] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? []
    const workspace = this.#workspaces.get(name)
    if (workspace) {
      const { exports, source, module, main } = manifestOf(tree, workspace)
      const entries = [...mapped(exports, `.${subpath}`), ...(subpath ? [] : stringsIn([source, module, main]))]
      for (const entry of [...entries, `src${subpath}`, `.${subpath}`]) {
        yield posix.join(workspace, entry.replace(/^(?:\.\/)?(?:dist|build)\//, 'src/'))
      }
    }
    if (/^(?:express|vue-router|react-router(?:-dom)?|path|fs|~pages)$/.test(specifier)) return
    const isLibrary = foldersUp(home).some((dir) => dependency(tree, dir, name))
    if (isLibrary && !subpath) return
    for (const { baseUrl } of aliases) if (baseUrl) yield posix.join(baseUrl, specifier)
    if (isLibrary || isBuiltin(specifier)) return
    // Reading the config resolves its imports too, with no aliases.
    if (!this.#bundlerAliases.has(home)) {
      this.#bundlerAliases.set(home, {}).set(home, this.readBundlerAliases(home))
      this.#resolved.clear()
    }
    yield* mapped(this.#bundlerAliases.get(home), specifier)
    // An alias that no config spells out nearly always names a folder of the app: `@/x`, `~/x`, `$lib/x`.
    const plain = specifier.replace(ALIAS_SIGN, '')
    for (const folder of ['src', '.', 'app', 'client', 'src/app']) yield posix.join(home, folder, plain)
    // `@shop/x` may name the folder of the package `shop` itself.
    const [first = '', ...rest] = plain.split('/')
    if (plain !== specifier && first === posix.basename(manifestOf(tree, home).name ?? ''))
      yield posix.join(home, ...rest)
    if (plain !== specifier) yield NEARBY
  }

  #aliasesIn(dir: string): Aliases[] {
    return this.#aliases.getOrInsertComputed(dir, () => {
      const own = TS_CONFIGS.map((name) => this.#readAliases(dir === '.' ? name : `${dir}/${name}`))
      const above = dir === '.' ? [] : this.#aliasesIn(posix.dirname(dir))
      return [...own.filter(({ baseUrl, paths }) => baseUrl ?? paths), ...above]
    })
  }

  #readAliases(file: string, depth = 0): Aliases {
    const config = depth < 8 ? this.tree.json<TsConfig>(file) : undefined
    if (!config) return {}
    const dir = posix.dirname(file)
    const { baseUrl, paths } = config.compilerOptions ?? {}
    const inherited = stringsIn([config.extends]).map((base) =>
      this.#readAliases(posix.join(dir, base.replace(/(?:\.json)?$/, '.json')), depth + 1),
    )
    return Object.assign(
      {},
      ...inherited,
      typeof baseUrl === 'string' && { baseUrl: posix.join(dir, baseUrl) },
      paths && { paths: { dir, map: paths } },
    )
  }
}
