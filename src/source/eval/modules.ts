import { posix } from 'node:path'
import { parseEnv } from 'node:util'
import type * as t from '@babel/types'
import { packageOf } from '../tree/packages.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { Obj, objectOf, Ref, Scope, Unknown, type Machine, type Value } from './values.ts'

export const nameIn = (node: t.Identifier | t.StringLiteral) => (node.type === 'Identifier' ? node.name : node.value)

export const importedName = (specifier: t.ImportDeclaration['specifiers'][number]) =>
  specifier.type === 'ImportSpecifier'
    ? nameIn(specifier.imported)
    : specifier.type === 'ImportDefaultSpecifier'
      ? 'default'
      : '*'

/** Settings that shape a route or a port. No other is read, so no secret is. */
const readSettings = (text: string) =>
  Object.entries(parseEnv(text) as Record<string, string>).filter(
    ([name, value]) =>
      /^[\w/.-]{1,40}$/.test(value) &&
      (/(?:PREFIX|VERSION|PORT)$/.test(name) || (value.startsWith('/') && /API|BASE|PATH|ROUTE|URL/.test(name))),
  )

export function settingsOf(tree: SourceTree, dir: string): Map<string, string> {
  const files = ['.env.example', '.env', '.env.development', '.env.local']
  return new Map(files.flatMap((name) => tree.derive(posix.join(dir, name), readSettings) ?? []))
}

function declaredNames(node: t.Node | null): string[] {
  if (node?.type === 'Identifier') return [node.name]
  if (node?.type === 'VariableDeclaration') return node.declarations.flatMap(declaredNames)
  if (node?.type === 'ObjectPattern')
    return node.properties.flatMap((each) => ('value' in each ? declaredNames(each.value) : []))
  return node && 'id' in node ? declaredNames(node.id as t.Node) : []
}

export function exportedNames(node: t.Statement): string[] {
  if (node.type === 'ExportDefaultDeclaration') return ['default']
  if (node.type !== 'ExportNamedDeclaration') return []
  return [...declaredNames(node.declaration ?? null), ...node.specifiers.map(({ exported }) => nameIn(exported))]
}

/** One file's imports and exports, in ESM or CommonJS. */
export class Module {
  readonly scope: Scope
  /** The files behind each `export * from`. */
  readonly stars: string[] = []
  readonly exports = new Map<string, () => Value>()
  readonly #commonJs = objectOf([['exports', new Obj()]])

  constructor(machine: Machine, tree: SourceTree, file: string, body: t.Statement[]) {
    const globals = new Scope(machine, file)
    const unknownWith = (name: string, props: Iterable<readonly [string, Value]>) => {
      const value = new Unknown(name)
      for (const [key, prop] of props) value.props.set(key, prop)
      return value
    }
    const env = unknownWith('env', [['PUBLIC_URL', ''], ...settingsOf(tree, packageOf(tree, file))])
    const dirname = posix.dirname(`/${file}`)
    globals.vars
      .set('module', this.#commonJs)
      .set('exports', this.commonJs)
      .set('this', this.commonJs)
      .set('__dirname', dirname)
      .set('__filename', `/${file}`)
      .set('process', unknownWith('process', [['env', env]]))
      .set('import.meta', unknownWith('meta', Object.entries({ env, dirname, url: `/${file}` })))
    this.scope = globals.child()
    for (const node of body) this.#link(node)
  }

  get commonJs(): Value {
    return this.#commonJs.props.get('exports')
  }

  get isEsm(): boolean {
    return this.exports.size + this.stars.length > 0
  }

  #link(node: t.Statement): void {
    const { scope } = this
    const from = (source: t.StringLiteral, name: string, local?: string) =>
      scope.machine.importFrom(scope.file, source.value, name, local)
    if (node.type === 'ImportDeclaration') {
      for (const each of node.specifiers)
        scope.vars.set(each.local.name, from(node.source, importedName(each), each.local.name))
    } else if (node.type === 'TSImportEqualsDeclaration' && node.moduleReference.type === 'TSExternalModuleReference') {
      scope.vars.set(node.id.name, from(node.moduleReference.expression, '*'))
    } else if (node.type === 'ExportAllDeclaration') {
      const target = from(node.source, '*')
      if (target instanceof Ref) this.stars.push(target.file)
    } else if (node.type === 'ExportDefaultDeclaration') {
      this.exports.set('default', () => scope.lookup('default'))
    } else if (node.type === 'ExportNamedDeclaration') {
      for (const name of declaredNames(node.declaration ?? null)) this.exports.set(name, () => scope.lookup(name))
      for (const each of node.specifiers) {
        const local = 'local' in each ? nameIn(each.local) : each.type === 'ExportDefaultSpecifier' ? 'default' : '*'
        this.exports.set(nameIn(each.exported), () => (node.source ? from(node.source, local) : scope.lookup(local)))
      }
    }
  }
}
