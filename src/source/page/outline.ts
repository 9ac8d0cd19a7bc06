import type * as t from '@babel/types'
import { isCall, isFunction, keyOf, lineOf, literalOf, parseCode, walk } from '../ast.ts'
import { declarationIn, declaredNames, exportedNames, importedName, loadedBy, nameIn } from '../declarations.ts'
import { isComponentFile, isScript } from '../tree/file-kinds.ts'
import { apiCallOf, validationOf, type ApiCall } from './code-facts.ts'
import { controlsIn, type Control, type Form } from './controls.ts'
import { noteJsx, scriptOf, tagsInMarkup, type Tag } from './markup.ts'

/** An export of another file. `*` is all of them. */
export interface Link {
  from: string
  name: string
}

/** A top-level declaration of a file, or a template, and what it puts on a page. */
export interface Unit {
  controls: Control[]
  forms: Form[]
  /** Each with the method that makes it, when the unit is a class or an object of them. */
  calls: { call: ApiCall; method?: string }[]
  validations: [field: string, rules: string[]][]
  /** The names that it mentions. */
  uses: Set<string>
  /** For a service class, the names that each method mentions. What runs without being called is under `''`. */
  methods?: Map<string, Set<string>>
  links: Link[]
  /** The elements of its template that may be components which need no import. */
  components: string[]
}

export interface Outline {
  units: Unit[]
  /** What each top-level name stands for. An export is under `export NAME`. */
  names: Map<string, Unit | Link>
  stars: string[]
}

function unitOf(tags: Tag[], file: string, components = tags): Unit {
  const custom = components.map(({ name }) => name).filter((name) => /[A-Z-]/.test(name))
  return {
    ...controlsIn(tags, file),
    calls: [],
    validations: [],
    uses: new Set(),
    links: [],
    components: [...new Set(custom)],
  }
}

function methodAround(above: readonly t.Node[]): string | undefined {
  const holder = above[above.findIndex(isFunction) - 1]
  const method = holder?.type === 'ObjectProperty' || holder?.type === 'ClassProperty' ? holder : above.find(isFunction)
  return method && 'key' in method ? keyOf(method as t.ObjectMember) : undefined
}

function namesByMethod(node: t.Node): Unit['methods'] {
  if (node.type !== 'ClassDeclaration') return
  const methods = new Map<string, Set<string>>()
  for (const member of node.body.body) {
    const name = (member.type === 'ClassMethod' && member.kind === 'method' && keyOf(member)) || ''
    const names = methods.getOrInsert(name, new Set())
    walk(member, (each) => void (each.type === 'Identifier' && names.add(each.name)))
  }
  return methods
}

function readStatement(statement: t.Node, file: string): Unit {
  const facts: Pick<Unit, 'calls' | 'validations' | 'uses' | 'links'> = {
    calls: [],
    validations: [],
    uses: new Set(),
    links: [],
  }
  let inline: Tag[] = []
  const jsx = new Map<t.Node, Tag>()
  const validate = (node: t.Node) => {
    const validation = validationOf(node)
    if (validation) facts.validations.push(validation)
  }
  walk(statement, (node, above) => {
    switch (node.type) {
      case 'Identifier':
      case 'JSXIdentifier':
        return void facts.uses.add(node.name)
      case 'JSXElement':
      case 'JSXText':
      case 'JSXExpressionContainer':
        return noteJsx(jsx, node, above)
      case 'JSXOpeningElement':
        return validate(node)
      case 'TSParameterProperty': {
        // Angular injects a service by its type.
        const type = node.parameter.typeAnnotation
        if (type?.type !== 'TSTypeAnnotation') return
        return walk(type.typeAnnotation, (part) => void (part.type === 'Identifier' && facts.uses.add(part.name)))
      }
      case 'ObjectProperty': {
        const key = keyOf(node)
        if (key === 'templateUrl') facts.links.push({ from: `./${literalOf(node.value) ?? ''}`, name: '*' })
        if (key === 'template')
          inline = inline.concat(tagsInMarkup(literalOf(node.value) ?? '', file, lineOf(node.value)))
        return validate(node)
      }
      case 'CallExpression':
      case 'OptionalCallExpression':
      case 'ImportExpression':
      case 'TSExternalModuleReference': {
        const from = loadedBy(node)
        if (from) return void facts.links.push({ from, name: '*' })
        const call = isCall(node) && apiCallOf(node, file)
        if (call) facts.calls.push({ call, method: methodAround(above) })
        return validate(node)
      }
    }
  })
  const { controls, forms, components } = unitOf([...jsx.values(), ...inline], file, inline)
  // A component's methods are called by its framework and its template, where no name shows it.
  const isComponent = jsx.size > 0 || isComponentFile(file) || facts.uses.has('Component')
  const calls = isComponent ? facts.calls.map(({ call }) => ({ call })) : facts.calls
  const methods = isComponent ? undefined : namesByMethod(declarationIn(statement))
  return { ...facts, calls, controls, forms, components, methods }
}

/** A file's declarations and how they refer to each other, so that a page is given only the code that it uses. */
export function readOutline(text: string, file: string): Outline {
  const outline: Outline = { units: [], names: new Map(), stars: [] }
  const { units, names } = outline
  if (!isScript(file)) units.push(unitOf(tagsInMarkup(text, file), file))
  if (!isScript(file) && !isComponentFile(file)) return outline

  for (const node of parseCode(scriptOf(text, file), file).program.body) {
    if (node.type === 'ImportDeclaration') {
      if (node.importKind === 'type') continue
      for (const each of node.specifiers)
        names.set(each.local.name, { from: node.source.value, name: importedName(each) })
    } else if (node.type === 'ExportAllDeclaration') {
      outline.stars.push(node.source.value)
    } else if (node.type === 'ExportNamedDeclaration' && !node.declaration) {
      for (const each of node.specifiers) {
        const name = 'local' in each ? nameIn(each.local) : '*'
        const alias = { ...unitOf([], file), uses: new Set([name]) }
        names.set(`export ${nameIn(each.exported)}`, node.source ? { from: node.source.value, name } : alias)
      }
    } else {
      const unit = readStatement(node, file)
      units.push(unit)
      for (const name of declaredNames(declarationIn(node))) names.set(name, unit)
      for (const name of exportedNames(node)) names.set(`export ${name}`, unit)
    }
  }
  // A component's template may use all that its script imports.
  if (isComponentFile(file)) units[0]!.uses = new Set(names.keys())
  return outline
}
