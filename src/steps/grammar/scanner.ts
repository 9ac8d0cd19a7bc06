/** A fault at an offset of the text. The parser turns the offset into a line and column. */
export class SyntaxFault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message)
  }
}

export interface Word {
  text: string
  offset: number
  /** A quoted word is never a flag. */
  quoted: boolean
}

/** Documents and chat windows turn straight quotes into curly ones. */
const CLOSING_QUOTE: Record<string, string> = { "'": "'", '"': '"', '‘': '’', '“': '”' }
const CLOSING_BRACKET: Record<string, string> = { '(': ')', '[': ']', '{': '}' }
const DOUBLE_QUOTE_ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r' }
const isLineEnd = (char: string) => char === '\n' || char === '\r'
const isSpace = (char: string) => /\s/.test(char)

/** A slash after a value divides, and starts none. */
const REGEX_LITERAL = /\/(?!\*)(?<![\w$)\]'"`] {0,3}\/)(?:[^/\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.){0,200}\]){1,500}\//

/** A string, comment or regular expression of JavaScript. With `mayBeOpen`, also one that is never closed. */
export function codeLiteral(mayBeOpen: boolean): string {
  const strings = ["'", '"', '`'].map(
    (quote) => `${quote}(?:[^${quote}\\\\${quote === '`' ? '' : '\\r\\n'}]|\\\\.)*${quote}${mayBeOpen ? '?' : ''}`,
  )
  return [...strings, `/\\*.*?(?:\\*/${mayBeOpen ? '|$' : ''})`, '//[^\\r\\n]*', REGEX_LITERAL.source].join('|')
}

const CODE_LITERAL = new RegExp(codeLiteral(false), 'sy')

/** Reads steps word by word. `;` and a line's end finish a step. */
export class Scanner {
  offset = 0

  constructor(readonly source: string) {}

  get #char(): string {
    return this.source.charAt(this.offset)
  }

  #skipWhile(test: (char: string) => boolean): void {
    while (this.#char && test(this.#char)) this.offset++
  }

  /** Moves to the first word of the next step. False at the end of the text. */
  nextStep(): boolean {
    for (;;) {
      this.#skipWhile((char) => isSpace(char) || char === ';')
      if (this.#char !== '#') return this.#char !== ''
      this.#skipWhile((char) => !isLineEnd(char))
    }
  }

  /** Moves to the next word of this step. False when it has no more. */
  hasWord(): boolean {
    this.#skipWhile((char) => isSpace(char) && !isLineEnd(char))
    return !this.#atStepEnd()
  }

  /** Inside a step, `#` starts a comment only with space on both sides, since `#save` is a selector. */
  #atStepEnd(): boolean {
    const char = this.#char
    if (char === '#') return /^\s#\s?$/.test(this.source.slice(this.offset - 1, this.offset + 2))
    return char === '' || char === ';' || isLineEnd(char)
  }

  /** A quote opens at a word's start or after `:` or `=`, so `Don't` needs none. `[name="a b"]` is kept whole. */
  word(): Word {
    const word = { text: '', offset: this.offset, quoted: this.#char in CLOSING_QUOTE }
    while (this.#char && this.#char !== ';' && !isSpace(this.#char)) {
      const start = this.offset
      const mayOpen = start === word.offset || ':='.includes(this.source[start - 1]!)
      if (mayOpen && this.#char in CLOSING_QUOTE) word.text += this.#quoted()
      else word.text += this.#group() ?? this.source[this.offset++]
    }
    return word
  }

  /** A bracketed part of a word, when it holds a quote and closes on the same line. */
  #group(): string | undefined {
    if (this.#char !== '[' && this.#char !== '(') return undefined
    const group = /^[[(][^\s;'"()[\]]*(?:'[^'\r\n]*'|"[^"\r\n]*")(?: ?[is])?[\])]/.exec(
      this.source.slice(this.offset, this.offset + 500),
    )?.[0]
    this.offset += group?.length ?? 0
    return group
  }

  #quoted(): string {
    const start = this.offset
    const closing = CLOSING_QUOTE[this.source[this.offset++]!]!
    let text = ''
    for (; this.#char !== closing; this.offset++) {
      if (!this.#char) throw new SyntaxFault(`This quote is never closed. End it with ${closing}.`, start)
      const next = this.#char === '\\' ? this.source.charAt(this.offset + 1) : ''
      const escaped = next === closing || next === '\\' ? next : closing === '"' && DOUBLE_QUOTE_ESCAPES[next]
      if (escaped) this.offset++
      // A file's line ends must not change a value.
      if (escaped || !this.source.startsWith('\r\n', this.offset)) text += escaped || this.#char
    }
    this.offset++
    return text
  }

  /** JavaScript or JSON up to the step's end or a flag in `flags`. It may be quoted as a whole. */
  code(flags: readonly string[]): Word {
    const offset = this.offset
    const atFlag = () => {
      const name = /^\s--([a-z-]+)(?![^\s=;])/.exec(this.source.slice(this.offset - 1, this.offset + 30))?.[1]
      return name !== undefined && flags.includes(name)
    }
    if (this.#char in CLOSING_QUOTE) {
      const text = this.#quoted()
      if (!this.hasWord() || atFlag()) return { text, offset, quoted: true }
      this.offset = offset
    }
    const open: number[] = []
    // Without the words before it, a slash at its start begins a regular expression.
    const rest = this.source.slice(offset)
    while (this.#char && (open.length > 0 || !(this.#atStepEnd() || (this.#char === '-' && atFlag())))) {
      const char = this.#char
      CODE_LITERAL.lastIndex = this.offset - offset
      const literal = CODE_LITERAL.exec(rest)?.[0]
      if (!literal && ('\'"`'.includes(char) || this.source.startsWith('/*', this.offset))) {
        throw new SyntaxFault('This string or comment is never closed.', this.offset)
      }
      if (char in CLOSING_BRACKET) open.push(this.offset)
      else if (open.length > 0 && char === CLOSING_BRACKET[this.source[open.at(-1)!]!]) open.pop()
      this.offset += literal?.length ?? 1
    }
    if (open.length > 0) throw new SyntaxFault(`This ${this.source[open[0]!]} is never closed.`, open[0]!)
    return { text: this.source.slice(offset, this.offset).trim(), offset, quoted: false }
  }
}
