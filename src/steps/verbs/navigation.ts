import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { UserError } from '../../platform/errors.ts'
import { insideProject } from '../../platform/paths.ts'
import { flag, until, type PageContext, type SessionContext, type Verb, type Verbs } from './verb.ts'

const LOAD_MS = 30_000

/** The absolute path of a file that a step names. */
export function fileOf({ root, cwd }: SessionContext, path: string): string {
  const file = cwd ? resolve(cwd, path) : insideProject(root, path)
  if (!existsSync(file)) throw new UserError(`There is no file ${file}.`)
  return file
}

function resolveUrl(given: string, context: PageContext): string {
  const isHost = /^(?:localhost|[\d.]{7,15}|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)|^[\w.-]+:\d+(?:[/?#]|$)/i.test(given)
  const current = context.driver.url
  const isOpen = /^(?:https?|file):/.test(current)
  // As `cy.visit` does, a path goes under the base URL's own.
  const underBase = context.baseUrl && `${context.baseUrl.replace(/\/+$/, '')}/`
  const usesBase = !!underBase && (!isOpen || (given.startsWith('/') && `${current}/`.startsWith(underBase)))
  const base = usesBase ? underBase : isOpen ? current : undefined
  const isUnder = usesBase && URL.canParse(underBase) && !given.startsWith(new URL(underBase).pathname)
  const text = isHost ? `http://${given}` : isUnder ? given.replace(/^\/(?!\/)/, './') : given
  if (!URL.canParse(text, base)) {
    if (/\.html?$/i.test(given)) return pathToFileURL(fileOf(context, given)).href
    throw new UserError(
      'open needs a whole URL here, such as http://localhost:3000/, since no page is open and no baseUrl is set.',
    )
  }
  const url = new URL(text, base)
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
  tab: {
    kind: 'setup',
    args: 'WHICH',
    rest: 'text',
    flags: { close: '' },
    async run(step, context) {
      const { driver } = context
      await until(
        context,
        async (last) =>
          (await driver.useTab(step.args[0]!, !!flag(step, 'close'))) || {
            problem: 'no tab has that number, URL or title',
            evidence: last ? await driver.targets() : [],
          },
      )
      return { note: driver.url }
    },
  },
  frame: {
    kind: 'setup',
    args: 'WHICH',
    rest: 'text',
    async run({ args }, context) {
      const { driver } = context
      await until(
        context,
        async (last) =>
          (await driver.useFrame(args[0]!)) || {
            problem: 'no frame has that name or URL',
            evidence: last ? await driver.targets() : [],
          },
      )
      return { note: driver.url }
    },
  },
}
