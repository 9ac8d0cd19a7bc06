import type * as t from '@babel/types'

const words = (text: string) => new Set(text.split(' '))
const NOT_CODE = words('type start end loc extra closingElement typeAnnotation typeParameters typeArguments returnType')
const LEAVES = words('Identifier JSXIdentifier JSXText StringLiteral NumericLiteral TemplateElement')
const FUNCTIONS = words(
  'ArrowFunctionExpression FunctionExpression FunctionDeclaration ObjectMethod ClassMethod ClassPrivateMethod',
)

type Stack = (t.Node | undefined)[]

function pushReversed(stack: Stack, nodes: (t.Node | null)[]): void {
  for (let i = nodes.length - 1; i >= 0; i--) if (nodes[i]?.type) stack.push(nodes[i]!)
}

/** Pushes a node's children, the last first. The commonest nodes are spelled out, which is several times quicker. */
function pushChildren(stack: Stack, node: t.Node): void {
  switch (node.type) {
    case 'MemberExpression':
    case 'OptionalMemberExpression':
      return void stack.push(node.property, node.object)
    case 'CallExpression':
      pushReversed(stack, node.arguments)
      return void stack.push(node.callee)
    case 'ExpressionStatement':
    case 'JSXExpressionContainer':
      return void stack.push(node.expression)
    case 'JSXElement':
      pushReversed(stack, node.children)
      return void stack.push(node.openingElement)
    case 'JSXOpeningElement':
      pushReversed(stack, node.attributes)
      return void stack.push(node.name)
    case 'JSXAttribute':
      return pushReversed(stack, [node.name, node.value ?? null])
  }
  const keys = Object.keys(node) as (keyof t.Node)[]
  for (let i = keys.length - 1; i >= 0; i--) {
    const value = !NOT_CODE.has(keys[i]!) && (node[keys[i]!] as unknown as t.Node | (t.Node | null)[] | null)
    if (Array.isArray(value)) pushReversed(stack, value)
    else if (value && value.type) stack.push(value)
  }
}

/** Visits in source order, with the nodes above each, outermost first. Returning false skips a node's inside. */
export function walk(root: t.Node, visit: (node: t.Node, above: readonly t.Node[]) => boolean | void): void {
  const above: t.Node[] = []
  // An undefined entry marks the end of the node that is last in `above`.
  const stack: Stack = [root]
  while (stack.length > 0) {
    const node = stack.pop()
    if (!node) above.pop()
    else if (visit(node, above) !== false && !LEAVES.has(node.type)) {
      above.push(node)
      stack.push(undefined)
      pushChildren(stack, node)
    }
  }
}

export const isFunction = (node?: t.Node | null): node is t.Function => !!node && FUNCTIONS.has(node.type)
