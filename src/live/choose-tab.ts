import type { Protocol } from 'devtools-protocol'
import { optional, within } from '../cdp/session.ts'
import { UserError } from '../platform/errors.ts'
import { fitsText, type Tab, type TargetInfo } from './tab.ts'
import type { Targets } from './targets.ts'

const TITLE_POLL_MS = 100
const IS_LOCAL = /^(?:https?:\/\/(?:[\w.-]*localhost|127\.0\.0\.1|\[::1\])[:/]|file:|app:)/

type Choice = [tab: Tab, reason: string]

interface Wanted {
  text?: string
  baseUrl?: string
  /** How long the page may take to appear. */
  waitMs: number
}

function likeliest(tabs: Tab[], { text, baseUrl }: Wanted): Choice | undefined {
  const reasons: [string, (info: TargetInfo) => boolean][] = text
    ? [['it matches --target', (info) => fitsText(info, text)]]
    : [
        ['it is the only page', () => tabs.length === 1],
        ["it is at the project's baseUrl", ({ url }) => !!baseUrl && url.startsWith(baseUrl)],
        ['it is served from this machine', ({ url }) => IS_LOCAL.test(url)],
        ['it is the first web page', ({ url }) => !/^(?:about|chrome[\w-]*|edge):|^$/.test(url)],
        ['it is the first page', () => true],
      ]
  for (const [reason, fits] of reasons) {
    const tab = tabs.find(({ info }) => fits(info))
    if (tab) return [tab, reason]
  }
}

async function runnersTab({ tabs, observers: { roleOf } }: Targets): Promise<Choice | undefined> {
  for (const tab of roleOf ? tabs : []) {
    const answer = await within(1000, optional(tab.session.send('Page.getFrameTree')))
    const isApp = ({ frame }: Protocol.Page.FrameTree) => roleOf!({ name: '', ...frame }) === 'app'
    if (answer?.frameTree.childFrames?.some(isApp)) return [tab, "it holds the app's frame"]
  }
}

/** Makes the tab that most likely is the app the current one, and says why. */
export async function chooseTab(targets: Targets, wanted: Wanted): Promise<string> {
  const deadline = Date.now() + wanted.waitMs
  const isOver = () => likeliest(targets.tabs, wanted) || !targets.isOpen || Date.now() > deadline
  do await targets.readTitles()
  while (!(await targets.changes.until(isOver, TITLE_POLL_MS)))
  const [tab, reason] = (await runnersTab(targets)) ?? likeliest(targets.tabs, wanted) ?? []
  if (!tab)
    throw new UserError(wanted.text ? 'No page matches --target.' : 'It shows no page.', targets.lines().join('\n'))
  await targets.use(tab)
  return reason!
}
