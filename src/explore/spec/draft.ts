import { addressOf } from './browser.ts'
import { js, print, type Code } from './code.ts'
import type { Conventions } from './conventions.ts'
import { HELPERS } from './helpers.ts'
import type { Plan } from './plan.ts'
import type { Scene, Statement } from './scene.ts'
import { kindOf } from './take.ts'

/** The size of a live session's window, since a page may be laid out otherwise in Cypress's usual one. */
const VIEWPORT = { viewportWidth: 1280, viewportHeight: 720 }

const ACTS = /^(?:click|dblclick|press|select|drag)$/

interface Line {
  text: string
  statement?: Statement
}

const indented = (lines: Line[]) => lines.map((line) => ({ ...line, text: line.text && `  ${line.text}` }))
const BLANK: Line = { text: '' }

/** A spec's text, which can be revised by what failed in Cypress. */
export class Draft {
  /** The variables that the text reads. */
  readonly variables = new Set<string>()
  usesSession: boolean
  #lines: Line[] = []
  /** How many of a statement's variants have failed. */
  readonly #tried = new Map<Statement, number>()

  constructor(
    readonly plan: Plan,
    readonly conventions: Conventions,
    readonly titles: { suite: string; test: string },
  ) {
    this.usesSession = !!plan.login
  }

  statementAt(line: number | undefined): Statement | undefined {
    return this.#lines[(line ?? 0) - 1]?.statement
  }

  #variantOf = (statement: Statement): Code | undefined => statement.variants[this.#tried.get(statement) ?? 0]

  /** Takes a statement's next variant, or leaves out one that no step asked for. False when neither can be done. */
  loosen(statement: Statement): boolean {
    const next = (this.#tried.get(statement) ?? 0) + 1
    if (next >= statement.variants.length && !statement.derived) return false
    this.#tried.set(statement, next)
    return true
  }

  /** Goes back to each statement's best variant. */
  reset(): void {
    this.#tried.clear()
  }

  /** The statements that were left out, as they were first written. */
  get dropped(): string[] {
    return [...this.#tried.keys()]
      .filter((statement) => !this.#variantOf(statement))
      .map(({ variants }) => print(variants[0], this.conventions))
  }

  /** The actions that should do something, and whether any assertion follows each. */
  get actions(): { label: string; isChecked: boolean }[] {
    const { scenes, login } = this.plan
    return scenes.slice(login ? scenes.indexOf(login.last) + 1 : 0).flatMap(({ action, body }) => {
      if (!action || !ACTS.test(action.verb)) return []
      const asserts = (each: Statement) =>
        (each.derived || (each.step && kindOf(each.step) === 'check')) && this.#variantOf(each)
      return { label: action.label, isChecked: action.failed || body.some(asserts) }
    })
  }

  #print(code: Code, statement?: Statement): Line[] {
    const used = new Set<string>()
    const lines = print(code, this.conventions, used)
      .split('\n')
      .map((text) => ({ text, statement }))
    for (const name of used) this.variables.add(name)
    if (used.size === 0 || !this.conventions.hasCyEnv) return lines
    return this.#block(js`cy.env(${[...used]}).then((env) => {`, lines, statement)
  }

  #block(head: Code, body: Line[], statement?: Statement): Line[] {
    return [...this.#print(head, statement), ...indented(body), ...this.#print(js`});`, statement)]
  }

  #scenes(scenes: Scene[]): Line[] {
    let wasLong = false
    return scenes
      .map(({ setup, body }) =>
        [...setup, ...body].flatMap((statement) => {
          const code = this.#variantOf(statement.serves ?? statement) && this.#variantOf(statement)
          return code ? this.#print(code, statement) : []
        }),
      )
      .filter((lines) => lines.length > 0)
      .flatMap((lines, index) => {
        const standsApart = index > 0 && (wasLong || lines.length > 1)
        wasLong = lines.length > 1
        return standsApart ? [BLANK, ...lines] : lines
      })
  }

  #test(): Line[] {
    const { scenes, login, helpers, tolerated } = this.plan
    const start = [
      ...(helpers.has('watchErrors') ? this.#print(js`const errors = watchErrors();`) : []),
      ...(helpers.has('revealJsonErrors') ? this.#print(js`revealJsonErrors();`) : []),
      ...tolerated.flatMap((gist) =>
        this.#print(js`// The app throws this here too, and it is not what this test is about.
cy.on('uncaught:exception', (error) => !error.message.includes(${gist}));`),
      ),
    ]
    if (!login || !this.usesSession) return [...start, ...this.#scenes(scenes)]
    const end = scenes.indexOf(login.last) + 1
    const landing = js`cy.visit(${addressOf(login.url, this.conventions)});`
    return [
      ...start,
      ...this.#scenes(scenes.slice(0, 1)),
      ...this.#block(js`cy.session(${`${this.titles.suite} login`}, () => {`, this.#scenes(scenes.slice(1, end))),
      ...(scenes[end]!.action!.verb === 'open' ? [] : this.#print(landing)),
      BLANK,
      ...this.#scenes(scenes.slice(end)),
    ]
  }

  render(): string {
    const { helpers, failing } = this.plan
    this.variables.clear()
    const verifying = failing?.verb === 'verify' ? { step: failing, variants: [] } : undefined
    const test = this.#block(js`it(${this.titles.test}, () => {`, this.#test())
    this.#lines = [
      ...[...helpers].flatMap((name) => [
        ...this.#print(HELPERS[name], name === 'noFailedRequest' ? verifying : undefined),
        BLANK,
      ]),
      ...this.#block(js`describe(${this.titles.suite}, ${VIEWPORT}, () => {`, test),
    ]
    return `${this.#lines.map(({ text }) => text).join('\n')}\n`
  }
}
