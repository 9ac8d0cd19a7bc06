import type { PageState } from '../../trace/page.ts'
import { plural } from '../../trace/text.ts'
import { fitsWildcard } from '../../trace/wildcard.ts'
import { StepFailure } from '../step.ts'
import { flag, isMiss, type Verbs } from './verb.ts'

const KINDS = ['local', 'session', 'cookies', 'idb']
const kindProblem = (kinds: string[]) =>
  !kinds.every((kind) => KINDS.includes(kind.toLowerCase())) && `KIND is one of ${KINDS.join(', ')}.`

const entriesOf = (state: PageState): Record<string, [string, string][]> => ({
  local: Object.entries(state.localStorage ?? {}),
  session: Object.entries(state.sessionStorage ?? {}),
  cookies: (state.cookies ?? []).map(({ name, value }) => [name, value]),
  idb: (state.indexedDb ?? []).flatMap(({ name, stores }) =>
    Object.entries(stores).map(([store, count]): [string, string] => [`${name}/${store}`, plural(count, 'record')]),
  ),
})

export const storageVerbs: Verbs = {
  storage: {
    kind: 'read',
    args: '[KIND] [NAME]',
    flags: { limit: 'N' },
    check: ({ args }) => kindProblem(args.slice(0, 1)),
    async run(step, { driver }) {
      const [kind, name = '*'] = [step.args[0]?.toLowerCase(), step.args[1]]
      const state = await driver.state()
      const database = kind === 'idb' && state.indexedDb?.find((each) => name.startsWith(`${each.name}/`))
      if (database && !name.includes('*')) {
        const store = name.slice(database.name.length + 1)
        const records = await driver.page('readRecords', database.name, store, Number(flag(step, 'limit') ?? 20))
        if (isMiss(records)) throw new StepFailure(records.problem)
        return { note: `${records.length} of ${plural(database.stores[store] ?? 0, 'record')}`, value: records }
      }
      const entries = entriesOf(state)
      const lines = (kind ? [kind] : KINDS).flatMap((each) =>
        entries[each]!.filter(([key]) => fitsWildcard(key, name) || key.startsWith(`${name}/`)).map(
          ([key, value]) => `${each} ${key} = ${value}`,
        ),
      )
      return lines.length > 0
        ? { output: lines.join('\n') }
        : { note: name === '*' ? 'empty' : 'nothing has that name' }
    },
  },
  clear: {
    kind: 'setup',
    args: 'KIND',
    rest: 'list',
    flags: { keep: 'NAME,NAME' },
    check: ({ args }) =>
      args.join().toLowerCase() !== 'all' && kindProblem(args) && `KIND is all, or some of ${KINDS.join(', ')}.`,
    async run(step, { driver }) {
      const kinds = step.args.flatMap((kind) => (kind.toLowerCase() === 'all' ? KINDS : kind.toLowerCase()))
      const keep = (flag(step, 'keep') ?? '')
        .split(',')
        .map((name) => name.trim())
        .filter(Boolean)
      const isKept = (name: string) => keep.some((pattern) => fitsWildcard(name, pattern))
      const cookies = kinds.includes('cookies') ? await driver.clearCookies(isKept) : 0
      return { note: `${cookies + (await driver.page('clearStorage', kinds, keep))} removed` }
    },
  },
}
