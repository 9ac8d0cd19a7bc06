import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Protocol } from 'devtools-protocol'
import { optional } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { privateDir } from '../platform/user-dirs.ts'
import { faultLines } from '../steps/describe.ts'
import { formatStep } from '../steps/grammar/format.ts'
import type { Step } from '../steps/step.ts'
import { readJson, remove } from '../store/files.ts'
import type { Actor } from './actor.ts'
import { hashOf } from './hash.ts'
import { complaintsOf } from './judge/forms.ts'
import { fieldsOf, type Credentials, type Move } from './move.ts'
import type { Control, View } from './page/api.ts'
import { pageOf } from './urls.ts'
import { isTyped } from './values.ts'

const FOLDER = 'logins'

interface Saved {
  cookies: Protocol.Network.Cookie[]
  local: Record<string, string>
  session: Record<string, string>
  /** Where the login ends, and its steps, with variables for the credentials. */
  landing: string
  flow: string[]
}

const fileOf = (root: string, origin: string) => join(privateDir(root, FOLDER), `${hashOf(origin)}.json`)

export const forgetLogins = (root: string) => remove(privateDir(root, FOLDER))

/** The button of a form that asks for one password and at most one name. */
export function loginButton(view: View | undefined): Control | undefined {
  return view?.controls.find((control) => {
    const typed = fieldsOf(control, view).filter(({ field }) => isTyped(field!))
    const passwords = typed.filter(({ field }) => field!.type === 'password' && !/\bnew\b/.test(field!.words))
    return (
      passwords.length === 1 &&
      typed.length <= 2 &&
      !/sign ?up|register|create|save|update|change|delete/i.test(control.name)
    )
  })
}

/** Logs in once, and keeps the cookies and storage where only the user can read them. */
export class Login {
  saved?: Saved
  readonly #file: string
  #page?: string

  constructor(
    readonly actor: Actor,
    readonly credentials: Credentials,
    root: string,
  ) {
    this.#file = fileOf(root, actor.browser.guard.origin)
    this.saved = readJson(this.#file)
  }

  get isPossible(): boolean {
    return !!(this.credentials.password || this.credentials.steps)
  }

  async restore(): Promise<void> {
    const { driver, tab } = this.actor.browser
    if (!this.saved) return
    const { cookies, local, session } = this.saved
    await driver.connected().link.browser.root.send('Storage.setCookies', { cookies })
    const fill = (name: string, items: object) =>
      `for (const item of Object.entries(${JSON.stringify(items)})) ${name}.setItem(...item);`
    await optional(
      tab.session.send('Runtime.evaluate', {
        expression: fill('localStorage', local) + fill('sessionStorage', session),
        silent: true,
      }),
    )
  }

  /** Whether the saved state still lets the browser in. */
  async resume(): Promise<boolean> {
    if (!this.saved) return false
    await this.restore()
    const { activity } = await this.actor.make({ open: this.saved.landing })
    const isIn = this.actor.view && pageOf(this.actor.view.url) === this.saved.landing && !loginButton(this.actor.view)
    if (isIn && !activity.requests.some(({ status }) => status === 401)) return true
    this.saved = undefined
    return false
  }

  /** `way` leads to the form. */
  async perform(way: Move[] | undefined): Promise<void> {
    const { actor } = this
    const { browser } = actor
    const steps: Step[] = []
    if (!this.credentials.steps) {
      if (!way) throw new UserError('No login form was found. Give the steps with --login.')
      for (const move of way) steps.push(...(await actor.make(move)).steps)
    }
    steps.push(...(await this.#send()))
    const { cookies } = await browser.driver.connected().link.browser.root.send('Storage.getCookies', {})
    await browser.driver.state()
    const { localStorage = {}, sessionStorage = {} } = await browser.driver.readState()
    const flow = steps.map((step) => browser.session.log.redactor.text(formatStep(step)))
    this.saved = { cookies, local: localStorage, session: sessionStorage, landing: pageOf(actor.view!.url), flow }
    writeFileSync(this.#file, JSON.stringify(this.saved), { mode: 0o600 })
  }

  /** Logs in again where a load has ended the login, as in an app that holds it only in memory. */
  async renew(asked: string): Promise<boolean> {
    if (!this.isPossible || asked === this.#page || !loginButton(this.actor.view)) return false
    await this.#send()
    return true
  }

  async #send(): Promise<Step[]> {
    const { actor, credentials } = this
    const { browser } = actor
    browser.guard.mode = 'login'
    try {
      if (credentials.steps) {
        const { failure } = (await browser.run(credentials.steps, 3000, 5000)).at(-1)!
        actor.view = await browser.look()
        if (failure || !actor.view)
          throw new UserError(
            'The steps of --login failed.',
            failure && [failure.message, ...failure.evidence].join('\n'),
          )
        return credentials.steps
      }
      const control = loginButton(actor.view)
      if (!control) throw new UserError('The login form is gone. Give the steps with --login.')
      const page = pageOf(actor.view!.url)
      const attempt = await actor.make({ control, credentials })
      if (!actor.view || loginButton(actor.view)) {
        const said = [attempt.failure ?? [], ...complaintsOf(attempt), ...faultLines(attempt.activity, page)]
          .flat()
          .join('\n')
        throw new UserError('The login failed. Check the user and the password.', said || undefined)
      }
      if (page !== pageOf(actor.view.url)) this.#page ??= page
      return attempt.steps
    } finally {
      browser.guard.mode = 'usual'
    }
  }
}
