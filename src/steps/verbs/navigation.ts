import { fileURLToPath, pathToFileURL } from 'node:url'
import { UserError } from '../../platform/errors.ts'
import type { Driver } from '../driver.ts'
import type { Step } from '../step.ts'
import { withScheme } from '../urls.ts'
import { fileOf, flag, until, type PageContext, type Verb, type Verbs } from './verb.ts'

const LOAD_MS = 30_000

function resolveUrl(given: string, context: PageContext): string {
  const current = context.driver.url
  const isOpen = /^(?:https?|file):/.test(current)
  // As `cy.visit` does, a path goes under the base URL's own.
  const underBase = context.baseUrl && `${context.baseUrl.replace(/\/+$/, '')}/`
  const usesBase = !!underBase && (!isOpen || (given.startsWith('/') && `${current}/`.startsWith(underBase)))
  const base = usesBase ? underBase : isOpen ? current : undefined
  const isUnder = usesBase && URL.canParse(underBase) && !given.startsWith(new URL(underBase).pathname)
  const text = withScheme(isUnder ? given.replace(/^\/(?!\/)/, './') : given)
  const url = URL.parse(text, base)
  if (!url) {
    if (/\.html?$/i.test(given)) return pathToFileURL(fileOf(context, given)).href
    throw new UserError(
      'open needs a whole URL here, such as http://localhost:3000/, since no page is open and no baseUrl is set.',
    )
  }
  if (url.protocol === 'file:') fileOf(context, fileURLToPath(url))
  if (/^(?:javascript|view-source):$/.test(url.protocol))
    throw new UserError(`open takes no ${url.protocol} URL. Use eval or dom.`)
  return url.href
}

const history = (entries: number): Verb => ({
  kind: 'action',
  timeoutMs: LOAD_MS,
  run: (_, { driver, timeoutMs }) => driver.navigate(entries, timeoutMs),
})

/** A verb that waits until `use` has found where the next steps go. */
const switching = (
  problem: string,
  flags: Verb['flags'],
  use: (driver: Driver, step: Step) => Promise<boolean>,
): Verb => ({
  kind: 'setup',
  args: 'WHICH',
  rest: 'text',
  flags,
  async run(step, context) {
    const { driver } = context
    await until(
      context,
      async (last) => (await use(driver, step)) || { problem, evidence: last ? await driver.targets() : [] },
    )
    return { note: driver.url }
  },
})

export const navigationVerbs: Verbs = {
  open: {
    kind: 'action',
    args: 'URL',
    timeoutMs: LOAD_MS,
    run: ({ args }, context) => context.driver.navigate(resolveUrl(args[0]!, context), context.timeoutMs),
  },
  back: history(-1),
  forward: history(1),
  reload: history(0),
  eval: {
    kind: 'action',
    args: 'CODE',
    rest: 'code',
    flags: { main: '' },
    async run(step, { driver, timeoutMs }) {
      const { value } = await driver.evaluate(step.args[0]!, { timeoutMs, inMain: !!flag(step, 'main') })
      return { value }
    },
  },
  'dialog accept': {
    kind: 'setup',
    args: '[TEXT]',
    rest: 'text',
    run: ({ args }, { driver }) => driver.answerDialog({ accept: true, text: args[0] }),
  },
  'dialog dismiss': { kind: 'setup', run: (_, { driver }) => driver.answerDialog({ accept: false }) },
  tab: switching('no tab has that number, URL or title', { close: '' }, (driver, step) =>
    driver.useTab(step.args[0]!, !!flag(step, 'close')),
  ),
  frame: switching('no frame has that name or URL', {}, (driver, { args }) => driver.useFrame(args[0]!)),
}
