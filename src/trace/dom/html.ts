import type { PageNode } from './node.ts'

const VOID = /^(?:area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/
const RAW_TEXT = /^(?:style|script|xmp|iframe|noembed|noframes|noscript|plaintext)$/
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\u00a0': '&nbsp;' }

const escape = (text: string, special: RegExp) => text.replace(special, (char) => ENTITIES[char]!)
const isHtml = (node: PageNode | undefined, names: RegExp) => !!node && !node.namespace && names.test(node.name)

export function openingTag({ name, attributes }: Pick<PageNode, 'name' | 'attributes'>): string {
  let tag = `<${name}`
  for (const [key, value] of attributes) tag += ` ${key}="${escape(value, /[&"<>\u00a0]/g)}"`
  return `${tag}>`
}

function tagsOf(node: PageNode, nested: boolean): [open: string, close?: string] {
  switch (node.kind) {
    case 'text':
      return [isHtml(node.parent, RAW_TEXT) ? node.text : escape(node.text, /[&<>\u00a0]/g)]
    case 'comment':
      return [`<!--${node.text}-->`]
    case 'doctype':
      return [`<!DOCTYPE ${node.text}>`]
    case 'shadow':
      return ['<template shadowrootmode="open">', '</template>']
    case 'document':
      return nested ? ['<!--frame-->', '<!--/frame-->'] : ['', '']
    case 'element':
      return isHtml(node, VOID) ? [openingTag(node)] : [openingTag(node), `</${node.name}>`]
  }
}

/**
 * A node's outer HTML, with shadow roots as templates and each frame's document inside its element. It is
 * for reading: nothing is sanitised, so to show a page, build it from its nodes in a sandbox.
 */
export function toHtml(root: PageNode, include: (node: PageNode) => boolean = () => true): string {
  let html = ''
  const stack: (PageNode | string)[] = [root]
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next === 'string') {
      html += next
    } else if (next === root || include(next)) {
      const [open, close] = tagsOf(next, next !== root)
      html += open
      if (close === undefined) continue
      stack.push(close)
      for (let index = next.children.length; index--;) stack.push(next.children[index]!)
      if (next.inner) stack.push(next.inner)
    }
  }
  return html
}
