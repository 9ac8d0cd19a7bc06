import { UserError } from '../../platform/errors.ts'
import { cutNote, isCutShort, resolveTarget, traceOf } from '../../store/target.ts'
import { refreshIfLive } from '../do/refresh.ts'
import type { ArgsOf, Handler } from '../tool.ts'
import { contentView } from './content.ts'
import { diffView } from './diff.ts'
import { momentOf, type Moment, type View } from './moment.ts'
import { stateView } from './state.ts'
import type { params } from './tool.ts'

async function viewOf(moment: Moment, { selector, from, limit, ...args }: ArgsOf<typeof params>): Promise<View> {
  const view = args.view ?? (from === undefined ? undefined : 'diff')
  if (from !== undefined && view !== 'diff') throw new UserError('--from goes only with --view diff.')
  if (limit !== undefined && (limit < 1 || !Number.isInteger(limit)))
    throw new UserError('--limit takes a whole number, 1 or more.')
  if (view === 'state') {
    if (selector !== undefined) throw new UserError('--view state is about the whole page, so leave out --selector.')
    return stateView(moment)
  }
  if (selector === undefined)
    return view === 'diff' ? diffView(moment, from, limit) : contentView(moment, view ?? 'outline', limit)
  const { matchesView, findAnywhere } = await import('./matches.ts')
  if (view !== 'diff') return matchesView(moment, selector, view, limit)
  return diffView(moment, from, limit, (page) => findAnywhere(page, selector).found)
}

/** One whole call, then only the flags of the others. They keep a step that the caller chose. */
function moreLine(ref: string, step: number | undefined, more: View['more'] = []): string | undefined {
  const [first, ...rest] = more.filter((flags): flags is string => !!flags)
  if (!first) return undefined
  const kept = step === undefined || first.startsWith('--step') ? '' : `--step ${step} `
  return [`more   dom ${ref} ${kept}${first}`, ...rest].join(' · ')
}

const handler: Handler<typeof params> = async (args, { store, host }) => {
  const target = resolveTarget(store, args)
  if (args.step === undefined) await refreshIfLive(host, target.run, { state: args.view === 'state' })
  const ref = args.attempt === undefined ? target.ref : `${target.ref} --attempt ${args.attempt}`
  const moment = momentOf(traceOf(store, target), ref, args.step)
  const { step, lastStep, failedStep, page } = moment
  const { summary, data, notes = [], json, more } = await viewOf(moment, args)
  const place = `${ref} after step ${step} of ${lastStep}${step === failedStep ? ', which failed' : ''}`
  return {
    parts: [
      summary ? `${summary} · ${place}` : place,
      data && { data },
      ...notes,
      cutNote(moment.events),
      moreLine(ref, args.step, more),
    ],
    json: {
      target: target.ref,
      step,
      steps: lastStep,
      failedStep,
      cutShort: isCutShort(moment.events) || undefined,
      url: page.url,
      title: page.title,
      ...json,
    },
  }
}
export default handler
