import { UserError } from '../../platform/errors.ts'
import { resolveTarget, traceOf } from '../../store/target.ts'
import { clip } from '../../trace/dom/label.ts'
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

const handler: Handler<typeof params> = async (args, { store }) => {
  const target = resolveTarget(store, args)
  const ref = args.attempt === undefined ? target.ref : `${target.ref} --attempt ${args.attempt}`
  const moment = momentOf(traceOf(store, target), ref, args.step)
  const { step, lastStep, failedStep, page } = moment
  const { summary, parts, json, more = [] } = await viewOf(moment, args)
  const place = `${ref} after step ${step} of ${lastStep}${step === failedStep ? ', which failed' : ''}`
  const calls = more
    .filter(Boolean)
    .map((flags, index) =>
      index
        ? flags
        : `dom ${ref} ${args.step === undefined || /^--step/.test(flags || '') ? '' : `--step ${step} `}${flags}`,
    )
  const address = `url    ${clip(page.url, 300)}${page.title && `\ntitle  ${clip(page.title, 200)}`}`
  const [first, ...rest] = parts.filter(Boolean)
  const showsAddress = args.selector === undefined && args.view !== 'diff' && args.from === undefined
  const body = !showsAddress
    ? parts
    : typeof first === 'object'
      ? [{ data: `${address}\n${first.data}` }, ...rest]
      : [{ data: address }, ...parts]
  return {
    parts: [summary ? `${summary} · ${place}` : place, ...body, calls.length > 0 && `more   ${calls.join(' · ')}`],
    json: { target: target.ref, step, steps: lastStep, failedStep, url: page.url, title: page.title, ...json },
  }
}
export default handler
