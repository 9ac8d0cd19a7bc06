import { DEVICES } from '../../steps/verbs/conditions.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import { argumentsOf, joined, js, type Code, type Value } from './code.ts'
import type { Conventions } from './conventions.ts'
import { referring, refers, type Scene, type Stage, type Translators } from './scene.ts'
import type { Done } from './take.ts'

/** A URL as `cy.visit` takes it: a path when it lies under `baseUrl`. */
export function addressOf(url: string, { baseUrl }: Conventions): string {
  const base = baseUrl && new URL(baseUrl).href.replace(/\/$/, '')
  return base && url.startsWith(`${base}/`) ? url.slice(base.length) : url
}

/** An expression that gives the value of a step's code in the page. */
export function expressionOf(step: Done): Value {
  const code = step.args[0]!.trim()
  const isFunction = /^(?:async\b\s*)?(?:\(\s*\)\s*=>|function\s*\(\s*\))/.test(code)
  const isBody = /(?:^|[;\n]\s*)return\b/.test(code) && !/=>|\bfunction\b/.test(code)
  return referring(isFunction ? `(${code}\n)()` : isBody ? `(() => {${code}\n})()` : code, step)
}

const CLEARS: Record<string, Code> = {
  cookies: js`cy.clearAllCookies();`,
  local: js`cy.clearAllLocalStorage();`,
  session: js`cy.clearAllSessionStorage();`,
}

const unsupported = (why: string, ...verbs: string[]) => Object.fromEntries(verbs.map((verb) => [verb, () => why]))

export const browserTranslators: Translators = {
  open(step, stage) {
    const given = step.args[0]!
    const documents = stage.scene.requests.filter(({ kind }) => kind === 'document')
    const isHost = /^[\w.-]+:\d+(?:[/?#]|$)|^localhost\b/.test(given)
    const earlier = stage.earlierPage(step.n - 1)?.url
    const base = [earlier, documents[0]?.url, stage.conventions.baseUrl].find((url) => url?.startsWith('http'))
    const text = isHost ? `http://${given}` : given
    const url = URL.canParse(text, base) ? new URL(text, base) : undefined
    if (!url?.protocol.startsWith('http')) return 'a spec visits only pages that a server gives'
    // Parsing would encode a secret, and it could then no longer be found.
    const address = addressOf(refers(given, step) ? text : url.href, stage.conventions)
    const status = documents.find((each) => !each.status || each.status < 300 || each.status >= 400)?.status ?? 200
    return js`cy.visit(${argumentsOf(referring(address, step), { failOnStatusCode: status >= 400 ? false : undefined })});`
  },
  reload: () => js`cy.reload();`,
  back: () => js`cy.go('back');`,
  forward: () => js`cy.go('forward');`,
  eval(step) {
    if (step.flags?.main) return 'a spec has no Electron main process'
    const code = step.args[0]!
    const expression = /\bawait\b/.test(code) && !/^async\b/.test(code) && `(async () => {${code}\n})()`
    return js`cy.window().then((win) => win.eval(${expression ? referring(expression, step) : expressionOf(step)}));`
  },
  viewport({ args }) {
    return js`cy.viewport(${joined(args.join(' ').match(/\d+/g)!.map(Number), ', ')});`
  },
  device({ args }) {
    const { width, height } = DEVICES[args[0]!.toLowerCase()]!
    return js`cy.viewport(${width}, ${height});`
  },
  clear({ args, flags }) {
    const kinds = args.flatMap((kind) => (/^all$/i.test(kind) ? Object.keys(CLEARS) : kind.toLowerCase()))
    if (flags?.keep || kinds.includes('idb')) return 'Cypress clears only all of the cookies or of a storage'
    return joined(
      kinds.map((kind) => CLEARS[kind]),
      '\n',
    )
  },
  // Each of these is written where it takes effect.
  mark: () => [],
  'dialog accept': () => [],
  'dialog dismiss': () => [],
  ...unsupported('Cypress has one tab', 'tab'),
  ...unsupported('a spec stays in the top frame', 'frame'),
  ...unsupported('Cypress has no command for it', 'throttle', 'offline', 'online', 'scheme', 'locale', 'timezone'),
}

/** Answers the scene's dialogs as the session did, and checks an alert's text. Cypress by itself accepts them. */
export function answerDialogs(scene: Scene, stage: Stage, withChecks: boolean): void {
  const notes = eventsOf(stage.events, 'note').filter(({ t }) => t >= scene.from && t <= scene.to)
  const step = scene.action
  const answer = (code: Code) => scene.setup.push({ step, variants: [code] })
  for (const { message } of notes) {
    const [, type, text, outcome] = /^(alert|confirm|prompt)(?: (".*"))?(?: (accepted|dismissed))?/s.exec(message) ?? []
    if (type === 'confirm' && outcome === 'dismissed') {
      answer(js`cy.then(() => void cy.once('window:confirm', () => false));`)
    } else if (type === 'prompt') {
      const given = stage.scenes
        .flatMap(({ steps }) => steps)
        .findLast(({ verb, n }) => verb === 'dialog accept' && n < step!.n)
      const reply = outcome === 'dismissed' ? null : given?.args[0] ? referring(given.args[0], given) : js`usual`
      const parameters = outcome === 'accepted' && !given?.args[0] ? js`_, usual = ''` : js``
      answer(js`cy.window().then((win) => void (win.prompt = (${parameters}) => ${reply}));`)
    } else if (type === 'alert' && text && withChecks) {
      const alias = stage.alias('alert')
      const check = { step, derived: true, variants: [js`cy.get(${`@${alias}`}).should('have.been.called');`] }
      scene.setup.push({
        step,
        serves: check,
        variants: [js`cy.then(() => void cy.on('window:alert', cy.stub().as(${alias})));`],
      })
      scene.body.push(check)
    }
  }
}
