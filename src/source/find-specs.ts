import { isAbsolute } from 'node:path'
import { glob, isDynamicPattern } from 'tinyglobby'
import { projectPath } from '../platform/paths.ts'
import { literalOf } from './ast.ts'
import { CypressConfig } from './cypress-config.ts'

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
  const config = new CypressConfig(root, configFile)
  const sectionOf = (type: TestingType) => config.property(config.exported, type)
  function read(type: TestingType, name: keyof SpecPatterns): string[] {
    const section = sectionOf(type)
    const given = section && config.property(section, name)
    if (!given) return DEFAULTS[type][name]
    const value = config.follow(given)
    const items = value?.type === 'ArrayExpression' ? value.elements : [value]
    const patterns = items.map((item) => literalOf(config.follow(item)))
    if (patterns.every((pattern) => pattern !== undefined)) return patterns
    config.isCertain = false
    return DEFAULTS[type][name]
  }
  const e2e = { specPattern: read('e2e', 'specPattern'), excludeSpecPattern: read('e2e', 'excludeSpecPattern') }
  const component = {
    specPattern: read('component', 'specPattern'),
    // Cypress never takes an e2e spec for a component spec.
    excludeSpecPattern: [...read('component', 'excludeSpecPattern'), ...e2e.specPattern],
  }
  return { e2e, component, types: (['e2e', 'component'] as const).filter(sectionOf), certain: config.isCertain }
}
