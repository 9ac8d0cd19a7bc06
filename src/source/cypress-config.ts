import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import type * as t from '@babel/types'
import { CYPRESS_CONFIG_FILES } from '../platform/paths.ts'
import { readSettings } from '../platform/settings.ts'
import { isCall, keyOf, literalOf, namesOf, parseCode, unwrap, walk } from './ast.ts'

const MAX_HOPS = 20

/** The Cypress config as it is written. None of it is run. */
export class CypressConfig {
  exported?: t.Node
  /** False once something was asked for that only running the config could tell. */
  isCertain = true
  readonly #constants = new Map<string, t.Node>()
  /** The first `e2e` section anywhere, for a config that passes through a function of the project's own. */
  #anyE2e?: t.Node

  constructor(root: string, configFile = readSettings(root).configFile) {
    const file = (configFile ? [configFile] : CYPRESS_CONFIG_FILES).find((name) => existsSync(resolve(root, name)))
    try {
      if (file) this.#read(parseCode(readFileSync(resolve(root, file), 'utf8'), file).program)
    } catch {
      // Cypress reports a broken config better than a guess here could.
    }
  }

  #read(program: t.Program): void {
    walk(program, (node, above) => {
      if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init && above.length <= 3) {
        this.#constants.set(node.id.name, node.init)
      } else if (node.type === 'ExportDefaultDeclaration') this.exported = node.declaration
      else if (node.type === 'AssignmentExpression' && namesOf(node.left).join('.') === 'module.exports') {
        this.exported = node.right
      } else if (node.type === 'ObjectProperty' && keyOf(node) === 'e2e') this.#anyE2e ??= node.value
      else if (/specPattern$/i.test(namesOf(node).slice(1).join('.'))) this.isCertain = false
    })
  }

  /** The expression behind a constant's name, or inside `defineConfig(…)`. */
  follow(from: t.Node | null | undefined, hops = 0): t.Node | undefined {
    if (!from || hops > MAX_HOPS) return
    const node = unwrap(from)
    if (node.type === 'Identifier') return this.follow(this.#constants.get(node.name), hops + 1)
    const isWrapper = isCall(node) && /^(?:defineConfig|withCyscope)$/.test(namesOf(node.callee).at(-1)!)
    return isWrapper ? this.follow(node.arguments[0], hops + 1) : node
  }

  property(from: t.Node | undefined, name: string, depth = 0): t.Node | undefined {
    const object = this.follow(from)
    if (object?.type !== 'ObjectExpression' || depth > MAX_HOPS) return void (this.isCertain = false)
    for (const member of object.properties.toReversed()) {
      if (member.type === 'ObjectProperty' && keyOf(member) === name) return member.value
      const spread = member.type === 'SpreadElement' && this.property(member.argument, name, depth + 1)
      if (spread) return spread
    }
  }

  /** The e2e `baseUrl`, when it is a text, a variable of `env`, or the first of several that is set. */
  baseUrl(env: Record<string, string | undefined>): string | undefined {
    const textOf = (given: t.Node | undefined, depth = 0): string | undefined => {
      const node = depth < MAX_HOPS ? this.follow(given) : undefined
      if (node?.type === 'LogicalExpression' && node.operator !== '&&')
        return textOf(node.left, depth + 1) || textOf(node.right, depth + 1)
      const variable = node && /^process\.env\.(\w+)$/.exec(namesOf(node).join('.'))?.[1]
      return variable ? env[variable] : literalOf(node)
    }
    return textOf(this.property(this.property(this.exported, 'e2e') ?? this.#anyE2e, 'baseUrl'))
  }
}
