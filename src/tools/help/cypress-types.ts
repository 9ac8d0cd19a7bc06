import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type * as t from '@babel/types'
import { ancestors } from '../../platform/paths.ts'
import { load } from '../../source/ast.ts'

/** The interfaces that hold Cypress's API, and how their members are written. */
const OWNERS: Record<string, string> = {
  Chainable: 'cy.',
  Cypress: 'Cypress.',
  Commands: 'Cypress.Commands.',
  Session: 'Cypress.session.',
  ResolvedConfigOptions: 'config.',
  EndToEndConfigOptions: 'config.',
  ComponentConfigOptions: 'config.',
}

interface Declaration {
  name: string
  comment: string
  signature: string
}

const prose = (comment = '') =>
  comment
    .split(/\r?\n/)
    .map((line) => line.replace(/^\s*\* ?/, '').trimEnd())
    .filter((line) => line && !line.startsWith('@see'))
    .join('\n')

function* membersOf(members: t.TSTypeElement[], prefix: string, text: string): Generator<Declaration> {
  for (const member of members) {
    if (!('key' in member) || member.key.type !== 'Identifier') continue
    const name = prefix + member.key.name
    const signature = text.slice(member.start!, member.end!).replace(/\/\*[^]*?\*\//g, '')
    yield { name, comment: prose(member.leadingComments?.at(-1)?.value), signature: signature.replace(/\s+/g, ' ') }
    const type = member.type === 'TSPropertySignature' ? member.typeAnnotation?.typeAnnotation : undefined
    if (type?.type === 'TSTypeLiteral') yield* membersOf(type.members, `${name}.`, text)
  }
}

function* declarationsIn(statements: t.Statement[], text: string): Generator<Declaration> {
  for (const node of statements) {
    if (node.type === 'TSModuleDeclaration' && node.body?.type === 'TSModuleBlock') {
      yield* declarationsIn(node.body.body, text)
    } else if (node.type === 'TSInterfaceDeclaration' && Object.hasOwn(OWNERS, node.id.name)) {
      yield* membersOf(node.body.body, OWNERS[node.id.name]!, text)
    }
  }
}

function parseDeclarations(file: string): Declaration[] {
  if (!existsSync(file)) return []
  const text = readFileSync(file, 'utf8')
  const { parse } = load('@babel/parser') as typeof import('@babel/parser')
  const { program } = parse(text, {
    sourceType: 'module',
    errorRecovery: true,
    plugins: [['typescript', { dts: true }]],
  })
  return [...declarationsIn(program.body, text)]
}

/** Parsing takes longer than a query may, so it is done once for each install and version. */
const parsed = new Map<string, Declaration[]>()

/** What the type declarations of the project's own Cypress say of a command, an API member or a config key. */
export function readTypes(root: string, topic: string) {
  const dir = ancestors(root)
    .map((each) => join(each, 'node_modules', 'cypress'))
    .find((each) => existsSync(join(each, 'types')))
  if (!dir) return undefined
  const { version } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8')) as { version: string }
  const key = `${version} ${dir}`
  const files = ['cypress.d.ts', 'net-stubbing.d.ts'].map((file) => join(dir, 'types', file))
  const declarations = parsed.getOrInsertComputed(key, () => files.flatMap(parseDeclarations))

  const found = ['', 'cy.', 'config.', 'Cypress.']
    .map((prefix) => declarations.filter(({ name }) => name.toLowerCase() === (prefix + topic).toLowerCase()))
    .find((overloads) => overloads.length > 0)
  if (!found) return undefined
  const lines = found.flatMap(({ comment, signature }) => [comment, signature])
  return { name: found[0]!.name, version, text: [...new Set(lines)].filter(Boolean).join('\n') }
}
