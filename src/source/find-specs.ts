import { existsSync, readFileSync } from 'node:fs'
import { isAbsolute, resolve } from 'node:path'
import type * as t from '@babel/types'
import { glob, isDynamicPattern } from 'tinyglobby'
import { CYPRESS_CONFIG_FILES, projectPath } from '../platform/paths.ts'
import { isCall, keyOf, literalOf, namesOf, parseCode, unwrap, walk } from './ast.ts'

export type TestingType = 'e2e' | 'component'

export interface SpecPatterns {
  specPattern: string | string[]
  excludeSpecPattern?: string | string[]
}

export interface ConfiguredSpecs extends Record<TestingType, SpecPatterns> {
  /** The testing types that the config declares. */
  types: TestingType[]
  /** False when the config computes its patterns or may do so, so that only Cypress can tell them. */
  certain: boolean
  /** The e2e `baseUrl`, when the config states it as plain text. */
  baseUrl?: string
}

const DEFAULTS = {
  e2e: { specPattern: ['cypress/e2e/**/*.cy.{js,jsx,ts,tsx}'], excludeSpecPattern: ['*.hot-update.js'] },
  component: {
    specPattern: ['**/*.cy.{js,jsx,ts,tsx}'],
    excludeSpecPattern: ['**/__snapshots__/*', '**/__image_snapshots__/*'],
  },
}

const depthOf = (path: string) => path.split('/').length

/** In Cypress's order: pattern by pattern, and a folder's own files before those further down. */
export async function findSpecs(root: string, patterns: SpecPatterns): Promise<string[]> {
  const listOf = (given: string | string[] = []) =>
    [given].flat().map((pattern) => (isAbsolute(pattern) ? projectPath(root, pattern) : pattern))
  const wanted = listOf(patterns.specPattern)
  const isNegated = (pattern: string) => /^!(?!\()/.test(pattern)
  const ignore = [
    ...listOf(patterns.excludeSpecPattern),
    ...wanted.filter(isNegated).map((pattern) => pattern.slice(1)),
    '**/node_modules/**',
  ]
  // Cypress names folders of screenshots after specs, so a wildcard must not match a folder.
  const find = (pattern: string) => glob(pattern, { cwd: root, ignore, expandDirectories: !isDynamicPattern(pattern) })
  const found = await Promise.all(wanted.filter((pattern) => !isNegated(pattern)).map(find))
  return [...new Set(found.flatMap((files) => files.sort().sort((a, b) => depthOf(a) - depthOf(b))))]
}

/** Reads the Cypress config without running it. What it does not state is Cypress's default. */
export function readSpecPatterns(root: string, configFile?: string): ConfiguredSpecs {
  const file = (configFile ? [configFile] : CYPRESS_CONFIG_FILES).find((name) => existsSync(resolve(root, name)))
  const constants = new Map<string, t.Node>()
  let exported: t.Node | undefined
  let certain = true
  try {
    walk(parseCode(readFileSync(resolve(root, file!), 'utf8'), file!).program, (node, above) => {
      if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && node.init && above.length <= 3) {
        constants.set(node.id.name, node.init)
      } else if (node.type === 'ExportDefaultDeclaration') exported = node.declaration
      else if (node.type === 'AssignmentExpression' && namesOf(node.left).join('.') === 'module.exports') {
        exported = node.right
      } else if (/specPattern$/i.test(namesOf(node).slice(1).join('.'))) certain = false
    })
  } catch {
    // Cypress reports a missing or broken config better than a guess here could.
  }

  function follow(from: t.Node | undefined, hops = 0): t.Node | undefined {
    const node = from && unwrap(from)
    if (hops > 20) return
    if (node?.type === 'Identifier') return follow(constants.get(node.name), hops + 1)
    return isCall(node) && /^(?:defineConfig|withCyscope)$/.test(namesOf(node.callee).at(-1) ?? '')
      ? follow(node.arguments[0], hops + 1)
      : node
  }

  function property(from: t.Node | undefined, name: string, depth = 0): t.Node | undefined {
    const object = follow(from)
    if (object?.type !== 'ObjectExpression' || depth > 20) return void (certain = false)
    for (const member of object.properties.toReversed()) {
      if (member.type === 'ObjectProperty' && keyOf(member) === name) return member.value
      const spread = member.type === 'SpreadElement' && property(member.argument, name, depth + 1)
      if (spread) return spread
    }
  }

  const types: TestingType[] = []
  const [e2e, component] = (['e2e', 'component'] as const).map((type) => {
    const section = property(exported, type)
    if (section) types.push(type)
    const read = (name: keyof SpecPatterns) => {
      const given = section && property(section, name)
      if (!given) return DEFAULTS[type][name]
      const value = follow(given)
      const items = (value?.type === 'ArrayExpression' ? value.elements : [value]).map((item) =>
        literalOf(follow(item ?? undefined)),
      )
      if (items.every((item) => item !== undefined)) return items
      certain = false
      return DEFAULTS[type][name]
    }
    return { specPattern: read('specPattern'), excludeSpecPattern: read('excludeSpecPattern') }
  })
  // Cypress never takes an e2e spec for a component spec.
  const excludeSpecPattern = [...component!.excludeSpecPattern, ...e2e!.specPattern]
  const patterns = { e2e: e2e!, component: { ...component!, excludeSpecPattern }, types, certain }
  return { ...patterns, baseUrl: literalOf(follow(property(property(exported, 'e2e'), 'baseUrl'))) }
}
