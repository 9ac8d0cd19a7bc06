import type { WindowState } from '../../cypress/open/control.ts'
import type { OpenCypress } from '../../cypress/open/cypress.ts'
import { evaluate } from '../../live/evaluate.ts'
import { messageOf, UserError } from '../../platform/errors.ts'
import { resolveTarget } from '../../store/target.ts'
import { fullTitle, totals } from '../../trace/run.ts'
import { clip, joinWords } from '../../trace/text.ts'
import { shownPath, writeOut } from '../out-file.ts'
import type { Reply } from '../reply.ts'
import { fitForModel } from '../screenshot/image.ts'
import type { ArgsOf, Context } from '../tool.ts'
import { chooseSpec, rerun, wait } from './open-runs.ts'
import { Opened } from './open.ts'
import type { params } from './tool.ts'

const QUEUE_AROUND = 10
const MARKS = { done: ' ', running: '>', queued: ' ' }

/** What the page says has passed no redactor yet. */
function redacted<T>({ run, config }: OpenCypress, value: T, { store, env }: Context): T {
  const redactor = store.secrets.redactor(env)
  redactor.learnNamed(config?.env)
  redactor.learnNamed(value)
  return redactor.data(run?.ledger.writer.redactor.data(value) ?? value)
}

function pinnedIn({ run }: OpenCypress, { pinned }: WindowState) {
  const test = pinned && run?.testOf(pinned.testId)
  const steps = test?.attempts.map(({ trace }) => run!.logsOf(trace).indexOf(pinned!.logId) + 1) ?? []
  const index = steps.findIndex(Boolean)
  const place = index < 0 ? {} : { attempt: index + 1, step: steps[index] }
  return pinned && { test: test?.id, ...place, text: pinned.text }
}

async function status(cypress: OpenCypress, context: Context): Promise<Reply> {
  const state = redacted(cypress, await cypress.call('state'), context)
  const { runId, state: runState, specs = [] } = cypress.run?.record ?? {}
  const isRunning = runState === 'running'
  const [test, queue] = isRunning ? [state.test, state.queue] : [undefined, []]
  const { passed, failed } = totals(specs)
  const pinned = pinnedIn(cypress, state)
  const first = Math.max(0, queue.findIndex((command) => command.state === 'running') - QUEUE_AROUND)
  const shown = queue.slice(first, first + 2 * QUEUE_AROUND + 1)
  const lines = [
    state.spec ? `spec   ${state.spec}` : 'the list of specs',
    test && `test   ${test.join(' > ')}`,
    ...shown.map(({ name, arg, state }) => `     ${MARKS[state]} ${joinWords(name, arg && clip(arg, 100))}`),
    shown.length < queue.length &&
      `       ${first} earlier and ${queue.length - first - shown.length} later commands left out`,
    pinned && `pinned ${joinWords(pinned.test, pinned.step && `step ${pinned.step}`, clip(pinned.text, 100))}`,
  ]
  const more = pinned?.step
    ? `dom ${runId}:${pinned.test} --attempt ${pinned.attempt} --step ${pinned.step}`
    : isRunning
      ? 'window wait'
      : runId && `results ${runId}`
  return {
    parts: [
      joinWords(
        isRunning ? 'RUNNING' : 'IDLE',
        runId && `· run ${runId}${isRunning ? '' : ` ${runState}`}: ${passed} passed, ${failed} failed`,
      ),
      { data: lines.filter(Boolean).join('\n') },
      cypress.fault && `fault  the newest run was not stored: ${cypress.fault}`,
      more && `more   ${more}`,
    ],
    json: { runId, running: isRunning, spec: state.spec, test, queue, pinned: pinned ?? null },
  }
}

/** Opens a test in the command log, and with `step` pins that. */
async function show(
  cypress: OpenCypress,
  name: string,
  step: number | undefined,
  attempt: number | undefined,
  context: Context,
) {
  const { run } = cypress
  if (!run || (await cypress.call('state')).spec !== run.spec) {
    throw new UserError('The window shows no run. Start one with `window spec PATH`.')
  }
  const { runId } = run.record
  const target = resolveTarget(context.store, {
    target: name ? `${runId}:${name.replace(`${runId}:`, '')}` : runId,
    attempt,
  })
  if (!target.test) throw new UserError('That spec did not load, so it has no test to show.')
  if (step !== undefined && !run.ending)
    throw new UserError('Cypress pins nothing while it runs. Call `window wait` first.')
  const logs = run.logsOf(target.attempt?.trace)
  const log = step === undefined ? undefined : logs[step - 1]
  if (step !== undefined && !log) {
    const problem =
      step > logs.length ? `That test has ${logs.length} steps` : `Step ${step} has no entry in the command log`
    throw new UserError(`${problem}. \`timeline ${target.ref}\` lists the steps, and \`dom --step N\` shows any.`)
  }
  const testId = run.runnerIdOf(target.test)!
  const problem = await (log ? cypress.call('pin', testId, log) : cypress.call('expand', testId))
  if (problem) throw new UserError(problem)
  const { id } = target.test
  return {
    parts: [log ? `PINNED step ${step} of ${id}` : `EXPANDED ${id}`, { data: fullTitle(target.test) }],
    json: { test: id, step },
  }
}

async function screenshot(cypress: OpenCypress, what: string, context: Context): Promise<Reply> {
  if (what && what !== 'app' && what !== 'runner') throw new UserError('`window screenshot` takes runner or app.')
  const box = what === 'app' ? await cypress.call('appBox') : undefined
  if (what === 'app' && !box) throw new UserError('The window shows no app. Start a spec with `window spec PATH`.')
  const page = await cypress.requirePage()
  const { data } = await page.send('Page.captureScreenshot', { clip: box && { ...box, scale: 1 } })
  const png = Buffer.from(data, 'base64')
  const { file } = writeOut(context, undefined, `window-${what || 'runner'}.png`, png)
  const fitted = context.via === 'mcp' ? await fitForModel(png) : undefined
  return {
    parts: [`screenshot of the ${what || 'runner'}`, { data: shownPath(context, file) }],
    json: { file },
    images: fitted && [{ base64: fitted.png.toString('base64'), mimeType: 'image/png' }],
  }
}

async function evaluateInRunner(cypress: OpenCypress, code: string, seconds: number, context: Context): Promise<Reply> {
  if (!code) throw new UserError('Give the code: `window eval CODE`. For the app, use `do "eval CODE" --app cypress`.')
  const answer = await evaluate(await cypress.requirePage(), {}, code, seconds * 1000).catch((error) => {
    throw new UserError('The code failed in the runner.', redacted(cypress, messageOf(error), context))
  })
  const value = redacted(cypress, answer.value, context)
  return { parts: [{ data: JSON.stringify(value) ?? 'undefined' }], json: { value } }
}

export async function inWindow({ args = [], ...flags }: ArgsOf<typeof params>, context: Context): Promise<Reply> {
  // A client may send the whole phrase as one text.
  const [, verb = 'status', rest = ''] = /^\s*(\S+)\s*([^]*)$/.exec(args.join(' ')) ?? []
  const cypress = () => context.host.use(Opened).require()
  const actions: Record<string, () => Promise<Reply>> = {
    status: () => status(cypress(), context),
    wait: () => wait(rest || undefined, flags.timeout, context),
    spec: () => chooseSpec(cypress(), rest, context),
    rerun: () => rerun(cypress(), flags, context),
    expand: () => show(cypress(), rest, undefined, undefined, context),
    pin() {
      const [, step, name = ''] = /^([1-9]\d*)(?:\s+([^]*))?$/.exec(rest) ?? []
      if (!step) throw new UserError('Write `window pin STEP [TEST]`, with steps counted from 1.')
      return show(cypress(), name, Number(step), flags.attempt, context)
    },
    unpin: () =>
      cypress()
        .call('unpin')
        .then(() => ({ parts: ['Nothing is pinned.'], json: { pinned: null } })),
    screenshot: () => screenshot(cypress(), rest, context),
    eval: () => evaluateInRunner(cypress(), rest, flags.timeout ?? 5, context),
    close: () =>
      cypress()
        .close()
        .then(() => ({ parts: ['Cypress has closed.'], json: { closed: true } })),
  }
  if (!Object.hasOwn(actions, verb)) throw new UserError(`\`window\` takes one of: ${Object.keys(actions).join(', ')}.`)
  if (rest && /^(?:status|rerun|unpin|close)$/.test(verb))
    throw new UserError(`\`window ${verb}\` takes no more words.`)
  if (verb !== 'rerun' && (flags.clear || flags.keep))
    throw new UserError('--clear and --keep belong to `window rerun`.')
  return actions[verb]!()
}
