import { compareTraces } from '../../diagnose/across/compare.ts'
import { passOf } from '../../diagnose/stored.ts'
import { differenceLine, differencesIn } from '../../diagnose/values.ts'
import { UserError } from '../../platform/errors.ts'
import type { Store } from '../../store/store.ts'
import { resolveTarget, traceOf, type Target } from '../../store/target.ts'
import { fullTitle, testKey } from '../../trace/run.ts'
import { plural } from '../../trace/text.ts'
import type { Reply } from '../reply.ts'
import { pageOf, type Paging } from './pages.ts'

const SHOWN = 12
const MAX_PASTED = 1_000_000

/** A bare run means the same test in that run. */
function named(store: Store, { spec, test }: Target, against: string) {
  const run = /^r\d+$/i.test(against.trim()) ? store.readRun(against.trim().toLowerCase()) : undefined
  const isSame = (file: string) => (each: NonNullable<typeof test>) =>
    testKey(file, each) === testKey(spec!.spec, test!)
  const same = test && run?.specs.flatMap((each) => each.tests.filter(isSame(each.spec)))[0]
  if (run?.kind === 'test' && !same)
    throw new UserError(`That test did not run in ${run.runId}. \`results --view history\` lists where it did.`)
  const other = resolveTarget(store, {
    target: same ? `${run!.runId}:${same.id}` : against,
    attempt: same?.attempts.length || undefined,
  })
  return { name: other.ref, ref: other.ref, events: traceOf(store, other) }
}

export function compare(store: Store, target: Target, against: string | undefined): Reply {
  const events = traceOf(store, target)
  const other = against ? named(store, target, against) : passOf(store, target)
  if (!other) {
    const text = `No pass of ${target.ref} is stored, so there is nothing to compare it with. --against names another run or test.`
    return { parts: [text], json: { ref: target.ref, against: null } }
  }
  const comparison = compareTraces(events, other.events)
  const { parting, requests, console, dom } = comparison
  const section = (label: string, texts: string[]) =>
    [...texts.slice(0, SHOWN), ...(texts.length > SHOWN ? [`and ${texts.length - SHOWN} more: see --json`] : [])].map(
      (text) => `${label.padEnd(7)}${text}`,
    )
  const lines = [
    ...section('parts', parting ? [parting.text] : []),
    ...section(
      'net',
      requests.map(({ text }) => text),
    ),
    ...section(
      'log',
      console.map((text) => `only now: ${text}`),
    ),
    ...section('dom', dom),
  ]
  return {
    parts: [
      `${target.ref} (now) against ${other.name} (then)${lines.length ? '' : ': no step, request, error or text on screen differs'}`,
      lines.length > 0 && { data: [...(target.test ? [fullTitle(target.test)] : []), ...lines].join('\n') },
      `more   timeline ${target.ref} · timeline ${other.ref}${parting?.stepThen ? ` · dom ${other.ref} --step ${parting.stepThen}` : ''}`,
    ],
    json: { ref: target.ref, against: other.ref, ...comparison },
  }
}

export function pastedError(message: string, paging: Paging): Reply {
  if (message.length > MAX_PASTED) throw new UserError('A message can have 1,000,000 characters at most.')
  const found = differencesIn(message)
  const { shown, next } = pageOf(found.map(differenceLine), paging)
  const none =
    'It lists no difference in a known form: lines such as `path: expected 1, got 2`, or `Expected: JSON` and `Actual: JSON`.'
  return {
    parts: [
      found.length ? plural(found.length, 'difference') : none,
      { data: shown.join('\n') },
      next && `more   ${next}`,
    ],
    json: { differences: found },
  }
}
