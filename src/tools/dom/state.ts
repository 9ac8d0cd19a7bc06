import type { TraceEvent } from '../../trace/events.ts'
import type { PageState } from '../../trace/page.ts'
import { clip } from '../../trace/text.ts'
import { addressOf, type Moment, type View } from './moment.ts'

const MAX_VALUE = 300

/** Undefined when it was not read, unlike an empty one. */
function section(name: string, lines: string[] | undefined): string[] {
  if (!lines) return []
  return lines.length ? [name, ...lines.map((line) => `  ${clip(line, MAX_VALUE)}`)] : [`${name}: none`]
}

const pairs = (values?: Record<string, string>) =>
  values && Object.entries(values).map(([key, value]) => `${key} = ${value}`)

function linesOf({ readyState, online, cookies, indexedDb, invalidFields, clock, ...state }: PageState): string[] {
  const counts = (stores: Record<string, number>) =>
    Object.entries(stores)
      .map(([store, count]) => `${store} ${count}`)
      .join(', ')
  return [
    ...(readyState ? [`ready  ${readyState}${online === undefined ? '' : online ? ', online' : ', offline'}`] : []),
    ...section('localStorage', pairs(state.localStorage)),
    ...section('sessionStorage', pairs(state.sessionStorage)),
    ...section(
      'cookies',
      cookies?.map(
        ({ name, value, domain, path, httpOnly }) =>
          `${name} = ${clip(value, 100)} (${domain}${path}${httpOnly ? ', HttpOnly' : ''})`,
      ),
    ),
    ...section(
      'IndexedDB',
      indexedDb?.map(({ name, stores }) => `${name}: ${counts(stores)}`),
    ),
    ...section(
      'invalid fields',
      invalidFields?.length ? invalidFields.map(({ label, message }) => `${label}: ${message}`) : undefined,
    ),
    ...section(
      'timers waiting on the fake clock',
      clock?.timers.map(({ kind, due }) => `${kind} due in ${due} ms`),
    ),
  ]
}

export function stateView({ events, step, page }: Moment): View {
  const states = events.filter((event): event is TraceEvent<'state'> => event.type === 'state')
  // Cookies are read apart from the page's own state, and can come in an event of their own.
  const state: PageState = {}
  for (const { type: _type, t: _t, step: at, hidden: _hidden, hiddenPartial: _partial, ...read } of states) {
    if (at === step) Object.assign(state, read)
  }
  const { width = 0, height = 0, scrollLeft = 0, scrollTop = 0 } = page.document
  const read = linesOf(state)
  const elsewhere = states.findLast((each) => each.step !== step)
  const viewport = `size   ${width}x${height}${scrollLeft || scrollTop ? `, scrolled to ${scrollLeft},${scrollTop}` : ''}`
  return {
    data: [addressOf(page), viewport, ...read].join('\n'),
    notes: [
      !read.length &&
        'note   storage, cookies and ready state were not captured at this step: a test records them when it fails',
      read.some((line) => line.endsWith('…')) && 'cut    long values: --json has more of them',
    ],
    json: { viewport: { width, height, scrollLeft, scrollTop }, captured: read.length > 0, ...state },
    more: [!read.length && !!elsewhere && `--step ${elsewhere.step} --view state`],
  }
}
