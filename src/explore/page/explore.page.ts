import { visibleLines } from '../../recorder/live/text.ts'
import { focusedElement } from '../../recorder/dom/layout.ts'
import { SCOUT_KEY, type Scout } from './api.ts'
import { Clock } from './clock.ts'
import { findControls, findMenuLinks } from './controls.ts'
import { watchHandlers } from './handlers.ts'
import { lastSpinner, readScreen } from './screen.ts'
import { Signals } from './signals.ts'
import { readRows } from './widgets.ts'

const MAX_LINES = 2000

/** Set by the host, around this script. */
declare const holdsSockets: boolean

function createScout(): Scout {
  const clock = new Clock()
  const signals = new Signals(clock)
  clock.install()
  signals.install(holdsSockets)
  watchHandlers()
  return {
    begin() {
      clock.begin()
      signals.begin()
    },
    blur: () => (focusedElement(document) as HTMLElement | null)?.blur(),
    hurry: () => clock.hurry(),
    revealSpinner: () => lastSpinner?.scrollIntoView({ block: 'center', behavior: 'instant' }),
    look: () => ({
      url: location.href,
      documentId: performance.timeOrigin,
      isHtml: document.contentType.includes('html'),
      isTall: document.documentElement.scrollHeight > innerHeight * 1.5,
      signals: signals.list(),
      restless: [...signals.restless],
      timers: clock.pending,
      hasLaterTimers: clock.hasLater,
      controls: findControls(),
      menuLinks: findMenuLinks(),
      frames: [...document.querySelectorAll('iframe')].map(({ src }) => src),
      lines: visibleLines(document)
        .slice(0, MAX_LINES)
        .map((line) => line.slice(0, 500)),
      rows: readRows(),
      screen: readScreen(),
    }),
  }
}

const key = Symbol.for(SCOUT_KEY)
if (!(key in window)) Object.defineProperty(window, key, { value: createScout() })
