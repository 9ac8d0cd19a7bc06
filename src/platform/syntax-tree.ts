import type * as t from '@babel/types'

const NOT_CODE = new Set(
  'type start end loc extra closingElement typeAnnotation typeParameters typeArguments returnType'.split(' '),
)
const LEAVES = new Set('Identifier JSXIdentifier JSXText StringLiteral NumericLiteral TemplateElement'.split(' '))

function childrenOf(node: t.Node): t.Node[] {
  const children: t.Node[] = []
  for (const key in node) {
    const value = !NOT_CODE.has(key) && (node[key as keyof t.Node] as unknown as t.Node | (t.Node | null)[] | null)
    if (typeof value !== 'object' || !value) continue
    if (!Array.isArray(value)) {
      if (value.type) children.push(value)
    } else for (const item of value) if (item?.type) children.push(item)
  }
  return children
}

/** Visits in source order, with the nodes above each, outermost first. Returning false skips a node's inside. */
export function walk(root: t.Node, visit: (node: t.Node, above: readonly t.Node[]) => boolean | void): void {
  const above: t.Node[] = []
  // An undefined entry marks the end of the node that is last in `above`.
  const stack: (t.Node | undefined)[] = [root]
  while (stack.length > 0) {
    const node = stack.pop()
    if (!node) above.pop()
    else if (visit(node, above) !== false && !LEAVES.has(node.type)) {
      above.push(node)
      stack.push(undefined)
      for (const child of childrenOf(node).reverse()) stack.push(child)
    }
  }
}

export const isFunction = (node?: t.Node | null): node is t.Function =>
  !!node &&
  /^(ArrowFunctionExpression|Function(Expression|Declaration)|(Object|Class|ClassPrivate)Method)$/.test(node.type)
