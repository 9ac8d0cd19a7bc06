import { posix } from 'node:path'
import type * as t from '@babel/types'
import { declaredNames, importedName, nameIn } from '../declarations.ts'
import { settingsOf } from '../tree/env-files.ts'
import { packageOf } from '../tree/packages.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { Obj, objectOf, Ref, Scope, Unknown, type Machine, type Value } from './values.ts'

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
