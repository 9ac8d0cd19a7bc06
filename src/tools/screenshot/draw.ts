import type { CdpConnection } from '../../cdp/connection.ts'
import { within } from '../../cdp/session.ts'
import { findBrowser } from '../../live/links/find-browser.ts'
import { launchBrowser } from '../../live/links/launch.ts'
import { UserError } from '../../platform/errors.ts'
import { ifStored, type Target } from '../../store/target.ts'
import { viewportOf } from '../../viewer/viewport.ts'
import type { Moment } from '../dom/moment.ts'
import { HtmlFile } from '../export/report/html.ts'
import { PagePacker } from '../export/report/pages.ts'
import type { Context } from '../tool.ts'

const DRAW_MS = 30_000

async function capture(browser: CdpConnection, html: string, viewport: { width: number; height: number }) {
  const { targetId } = await browser.root.send('Target.createTarget', { url: 'about:blank' })
  const { sessionId } = await browser.root.send('Target.attachToTarget', { targetId, flatten: true })
  const tab = browser.session(sessionId)
  await tab.send('Emulation.setDeviceMetricsOverride', { ...viewport, deviceScaleFactor: 1, mobile: false })
  await tab.send('Page.setDocumentContent', { frameId: targetId, html })
  const { exceptionDetails } = await tab.send('Runtime.evaluate', { expression: 'drawn', awaitPromise: true })
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text)
  return Buffer.from((await tab.send('Page.captureScreenshot', {})).data, 'base64')
}

/** A stored step as a PNG, drawn as the viewer draws it, in a browser that ends with the call. */
export async function drawStep({ store, root, env }: Context, target: Target, moment: Moment): Promise<Buffer> {
  // This tool is read-only, so it does not start a program that the project's settings name.
  const program = ifStored(() => findBrowser(undefined, root, env))
  if (!program) {
    throw new UserError(
      'Drawing a stored step needs Chrome, Chromium or Edge. Install one, or set CHROME_PATH. `show` works in any browser.',
    )
  }
  const { step, page } = moment
  const file = new HtmlFile()
  const redactor = store.secrets.redactor(env)
  const { captures, resources } = new PagePacker(store, file, redactor).pagesOf(target, moment.events)
  const past = captures.filter((each) => each.step <= step)
  const needed = redactor.data(past.slice(past.findLastIndex(({ full }) => full)))
  const html = file.finish('still', { captures: needed, resources, step }).toString()

  const link = await launchBrowser({ kind: 'launch', browser: program }, root, env)
  try {
    const png = await within(DRAW_MS, capture(link.browser, html, viewportOf(page)))
    if (png) return png
    throw new UserError(`The page took more than 30 s to draw. \`dom ${target.ref} --step ${step}\` reads it as text.`)
  } finally {
    await link.close()
  }
}
