import { focusedElement } from '../dom/layout.ts'
import type { Status } from './api.ts'
import { describe } from './locate.ts'
import { visibleLines } from './text.ts'
import { cutAtWord, isVisible, queryAll, scopesUnder } from './tree.ts'

const ERROR_OVERLAYS = 'vite-error-overlay,#webpack-dev-server-client-overlay'
const SHOWN_WITHOUT_TEXT = 'img,svg,canvas,video,iframe,input,button,select,textarea,embed,object,webview'

function overlayText(): string | undefined {
  const overlay = document.querySelector(ERROR_OVERLAYS)
  return overlay ? cutAtWord(visibleLines(overlay).join(' '), 400) || 'error overlay' : undefined
}

const isBlank = () =>
  !document.body?.innerText.trim() &&
  visibleLines(document).length === 0 &&
  !queryAll(scopesUnder(document), SHOWN_WITHOUT_TEXT).some(isVisible)

export function status(): Status {
  const focused = focusedElement(document)
  return {
    url: location.href,
    title: document.title,
    readyState: document.readyState,
    blank: isBlank(),
    focus: focused ? describe(focused) : undefined,
    overlay: overlayText(),
  }
}
