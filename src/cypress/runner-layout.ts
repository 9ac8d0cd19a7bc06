import type { RoleOf } from '../cdp/frame-role.ts'

export const isRunnerUrl = (url: string) => url.includes('#/specs/runner')

/** The window of `cypress open`, on any of its pages. */
export const isWindowUrl = (url: string) =>
  /#\/(?:specs|runs|debug|settings)\b/.test(url) && /^https?:\/\/[^/]+\/__/.test(url)

export const specHash = (spec: string) =>
  `#/specs/runner?file=${encodeURIComponent(spec.replaceAll('\\', '/')).replaceAll('%2F', '/')}`

/** The server keeps a bundle until the runner watches another file in its place. */
export function evictBundles(ws: { emit(event: string, ...args: unknown[]): void }, supportFile: string | null): void {
  for (const relative of [supportFile, 'cyscope-none.js']) if (relative) ws.emit('watch:test:file', { relative })
}

/** Cypress's own traffic and scripts. Under `/__cypress/src/` a dev server has the app's components. */
export const isCypressUrl = (url: string) =>
  /^(?:\w+:\/\/[^/]+)?\/(?:__cypress\/(?!src\/)|__\/|__socket|__launchpad)/.test(url)

/** From Cypress 15.19 the command log has a frame of its own. */
export const REPORTER_FRAME = '#reporter-frame'

export const isAppFrame = (name: string) => name.startsWith('Your project')

/** Tells the app's frames from the runner's, in the tab whose top frame is `topId`. */
export const roleInRunner =
  (topId: string): RoleOf =>
  ({ parentId, name }) => {
    if (!parentId) return 'ignore'
    if (parentId !== topId || isAppFrame(name)) return 'app'
    return /^(?:Your Spec|Spec Bridge)/.test(name) ? 'test' : 'ignore'
  }
