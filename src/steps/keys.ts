export interface Key {
  key: string
  code: string
  keyCode: number
  text?: string
}

export interface Keystroke extends Key {
  /** The modifiers that are down meanwhile. */
  held: Key[]
}

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
}
const ALIASES = Object.entries({
  ctrl: 'Control',
  cmd: 'Meta',
  option: 'Alt',
  esc: 'Escape',
  return: 'Enter',
  del: 'Delete',
  up: 'ArrowUp',
  down: 'ArrowDown',
  left: 'ArrowLeft',
  right: 'ArrowRight',
  '\n': 'Enter',
  ' ': 'Space',
  mod: process.platform === 'darwin' ? 'Meta' : 'Control',
})
const NAMES = new Map([...Object.keys(NAMED).map((name) => [name.toLowerCase(), name] as const), ...ALIASES])
const MODIFIER = /^(?:Shift|Control|Alt|Meta)$/

/** The keys of a US keyboard other than letters: what they type without and with Shift, code and key code. */
const SYMBOLS: [string, string, number][] = [
  ...[...')!@#$%^&*('].map((shifted, digit): [string, string, number] => [
    digit + shifted,
    `Digit${digit}`,
    48 + digit,
  ]),
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
]

export function keyOf(text: string): Key | undefined {
  const name = NAMES.get(text.toLowerCase())
  if (name === 'Space') return { key: ' ', code: name, keyCode: 32, text: ' ' }
  if (name) {
    const code = MODIFIER.test(name) ? `${name}Left` : name
    return { key: name, code, keyCode: NAMED[name]!, text: name === 'Enter' ? '\r' : undefined }
  }
  if ([...text].length !== 1) return undefined
  const upper = text.toUpperCase()
  if (/^[a-z]$/i.test(text)) return { key: text, code: `Key${upper}`, keyCode: upper.charCodeAt(0), text }
  const [, code = '', keyCode = 0] = SYMBOLS.find(([chars]) => chars.includes(text)) ?? []
  return { key: text, code, keyCode, text }
}

/** Reads `Enter`, `a` or `Control+Shift+K`. */
export function parseKeystroke(combination: string): Keystroke | undefined {
  const held = combination.split(/(?<=[^+])\+/).map(keyOf)
  const last = held.pop()
  if (!last || !held.every((each): each is Key => MODIFIER.test(each?.key ?? ''))) return undefined
  if (held.length === 0) return { ...last, held }
  const shifted = held.some(({ key }) => key === 'Shift')
  const symbol = SYMBOLS.find(([chars]) => chars[0] === last.key)?.[0][shifted ? 1 : 0]
  const key = last.code.startsWith('Key') ? last.key[shifted ? 'toUpperCase' : 'toLowerCase']() : (symbol ?? last.key)
  const types = last.text && held.every((each) => each.key === 'Shift')
  return { ...last, key, text: types ? (key.length === 1 ? key : last.text) : undefined, held }
}
