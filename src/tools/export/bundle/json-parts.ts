import { inertJson } from '../../../trace/inert.ts'

const ITEMS_PER_PART = 200

/**
 * An indented JSON file that ends in a long list, made a few items at a time: whole, its objects and its text take
 * several times the file's size. `frame` has an empty list as its last value, where the items go.
 */
export function jsonParts<T>(frame: object, items: T[], toJson: (item: T) => unknown): Buffer[] {
  const text = `${inertJson(frame, 2)}\n`
  if (!items.length) return [Buffer.from(text)]
  const inside = text.lastIndexOf('[]') + 1
  const newLine = /^\n */.exec(text.slice(text.lastIndexOf('\n', inside)))![0]
  const parts = [Buffer.from(text.slice(0, inside))]
  for (let start = 0; start < items.length; start += ITEMS_PER_PART) {
    const list = inertJson(items.slice(start, start + ITEMS_PER_PART).map(toJson), 2)
    parts.push(Buffer.from((start ? ',' : '') + list.slice(1, -2).replaceAll('\n', newLine)))
  }
  return [...parts, Buffer.from(newLine + text.slice(inside))]
}
