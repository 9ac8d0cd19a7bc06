import type { RoleOf } from '../cdp/frames.ts'

export const isRunnerUrl = (url: string) => url.includes('#/specs/runner')

/** Cypress's own traffic and scripts. Under `/__cypress/src/` a dev server has the app's components. */
export const isCypressUrl = (url: string) =>
  /^(?:\w+:\/\/[^/]+)?\/(?:__cypress\/(?!src\/)|__\/|__socket|__launchpad)/.test(url)

export const isAppFrame = (name: string) => name.startsWith('Your project')

/** Tells the app's frames from the runner's, in the tab whose top frame is `topId`. */
export const roleInRunner =
  (topId: string): RoleOf =>
  ({ parentId, name }) => {
    if (!parentId) return 'ignore'
    if (parentId !== topId || isAppFrame(name)) return 'app'
    return /^(?:Your Spec|Spec Bridge)/.test(name) ? 'test' : 'ignore'
  }
