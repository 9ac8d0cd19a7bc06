// All that cyscope knows of the window of `cypress open`. It presses what a person would press.
import { safely, type Command, type Driver } from '../../recorder/cypress/driver.ts'
import { evictBundles, isAppFrame, REPORTER_FRAME, specHash } from '../runner-layout.ts'
import { WINDOW_KEY, type QueuedCommand, type WindowControl } from './control.ts'

interface Fiber {
  return?: Fiber
  memoizedProps?: { model?: { id: string; testId: string } }
}

interface OpenDriver extends Driver {
  cy: Driver['cy'] & { queue: { get(): Command[] } }
  currentTest?: { titlePath: string[] }
  session: { clearAllSavedSessions(): Promise<void> }
}

const UNKNOWN = "This Cypress's command log is not laid out as cyscope expects."
const driver = (): OpenDriver | undefined => Reflect.get(window, 'Cypress')
const commandLog = () => document.querySelector<HTMLIFrameElement>(REPORTER_FRAME)?.contentDocument ?? document
const all = (selector: string, within: ParentNode = commandLog()) => [...within.querySelectorAll<HTMLElement>(selector)]
const drawn = () => new Promise((resolve) => setTimeout(resolve, 50))

/** The command log is React's, and only its components know the ids of tests and entries. */
function modelOf(element: Element) {
  const key = Object.keys(element).find((name) => /^__react(?:Fiber|InternalInstance)\$/.test(name))
  for (let fiber: Fiber | undefined = Reflect.get(element, key ?? ''); fiber; fiber = fiber.return) {
    if (fiber.memoizedProps?.model) return fiber.memoizedProps.model
  }
}

const withId = (selector: string, id: string) => all(selector).find((element) => modelOf(element)?.id === id)

/** Opens what is folded, level by level, until `find` has it. */
async function reveal(find: () => HTMLElement | undefined, folded: () => HTMLElement[]) {
  for (let level = 0; level < 20 && !find() && folded().length; level++) {
    for (const control of folded()) control.click()
    await drawn()
  }
  return find()
}

const FOLDED = '.collapsible-header[aria-expanded=false]'

async function openTest(testId: string): Promise<HTMLElement | undefined> {
  const foldedSuites = () => all(FOLDED).filter((header) => header.closest('.runnable')?.matches('.suite'))
  const test = await reveal(() => withId('.runnable.test', testId), foldedSuites)
  const header = test?.querySelector<HTMLElement>('.collapsible-header')
  if (header?.matches(FOLDED)) header.click()
  await drawn()
  return test
}

function queueOf(cypress: OpenDriver): QueuedCommand[] {
  const commands = cypress.cy.queue.get()
  const now = commands.indexOf(cypress.state('current')!)
  return commands.map((command, index) => {
    const [name, [first] = []] = [command.get('name'), command.get('args')]
    // Whether a text is a password is known only once it is typed.
    const arg = name !== 'type' && /string|number/.test(typeof first) ? String(first) : undefined
    return { name, arg, state: index < now ? 'done' : index === now ? 'running' : 'queued' }
  })
}

function textOf(entry: HTMLElement): string {
  const [name = '', message = ''] = all('.command-method, .command-message', entry).map(({ innerText }) => innerText)
  // The log shows what was typed, also into a password field.
  return name === 'type' ? name : `${name} ${message}`.trim()
}

const pinnedEntry = () => all('.command-is-pinned')[0]
const press = (entry?: Element) => entry?.querySelector<HTMLElement>('.command-wrapper-text')?.click()

const control: WindowControl = {
  state() {
    const cypress = location.hash.startsWith('#/specs/runner') ? driver() : undefined
    const entry = pinnedEntry()
    const model = entry && modelOf(entry)
    return {
      spec: cypress?.spec.relative.replaceAll('\\', '/'),
      test: safely(() => cypress?.currentTest?.titlePath),
      queue: safely(() => queueOf(cypress!)) ?? [],
      pinned: model && { testId: model.testId, logId: model.id, text: textOf(entry) },
    }
  },

  forgetBundles(supportFile) {
    if (Reflect.get(window, '__CYPRESS_TESTING_TYPE__') === 'component') return
    safely(() => evictBundles(Reflect.get(window, 'ws'), supportFile))
  },

  choose: (spec) => void (location.hash = specHash(spec)),

  restart() {
    const bus = safely(() => Reflect.get(window, 'getEventManager')().reporterBus)
    return bus ? void bus.emit('runner:restart') : UNKNOWN
  },

  forgetSessions: async () => void (await driver()?.session.clearAllSavedSessions()),

  async expand(testId) {
    const test = await openTest(testId)
    test?.scrollIntoView()
    return test ? undefined : UNKNOWN
  },

  async pin(testId, logId) {
    const test = await openTest(testId)
    if (!test) return UNKNOWN
    const folded = () => [
      ...all(FOLDED, test),
      ...all('.command-expander:not(.command-expander-is-open)', test).map(({ parentElement }) => parentElement!),
    ]
    const entry = await reveal(() => withId('.command-wrapper', logId), folded)
    if (!entry) return 'That step has no entry in the command log.'
    entry.scrollIntoView({ block: 'center' })
    if (entry !== pinnedEntry()) press(entry)
    await drawn()
    return entry === pinnedEntry() ? undefined : 'Cypress did not pin it.'
  },

  unpin: () => press(pinnedEntry()),

  appBox() {
    const frame = all('iframe', document).find(({ id }) => isAppFrame(id))
    const { x, y, width, height } = frame?.getBoundingClientRect() ?? new DOMRect()
    return width && height ? { x, y, width, height } : undefined
  },
}

if (window === window.top) Reflect.set(window, Symbol.for(WINDOW_KEY), control)
