import type { Protocol } from 'devtools-protocol'
import type { CdpSession } from '../cdp/session.ts'
import { plural } from '../trace/text.ts'
import type { TabFrames } from './frames.ts'

export type TargetInfo = Protocol.Target.TargetInfo

/** Anything of a browser's that runs code: a tab, a frame of another site, a worker or an extension. */
export interface Target {
  info: TargetInfo
  session: CdpSession
  /** Set once it is observed. Other tabs of a person's own browser are not. */
  observed?: { ready: Promise<unknown>; settle(): Promise<void>; stop(): void }
  /** The tab that it belongs to. */
  tab?: Tab
  /** An extension's, which stay out of the trace. */
  errors?: { count: number; last: string }
}

export interface Tab extends Target {
  /** Stays the same while it is open. */
  number: number
  frames: TabFrames
  crashed?: boolean
}

export const isPage = ({ type, url }: TargetInfo) =>
  (type === 'page' || type === 'webview') && !url.startsWith('devtools:')
export const isExtension = ({ url }: TargetInfo) => url.startsWith('chrome-extension:')

export const fitsText = ({ url, title }: TargetInfo, text: string) =>
  `${url} ${title}`.toLowerCase().includes(text.toLowerCase())

export function targetLines(targets: Target[], current: Tab | undefined): string[] {
  const describe = ({ info, errors }: Target) =>
    [
      info.url,
      isPage(info) && info.title && JSON.stringify(info.title),
      errors?.count && `${plural(errors.count, 'error')}, last: ${errors.last}`,
    ]
      .filter(Boolean)
      .join(' ')
  return targets.flatMap((target) => {
    const { info, tab } = target
    if (tab !== target)
      return info.type === 'iframe'
        ? []
        : `${isExtension(info) ? 'extension' : info.type.replace('_', ' ')} ${describe(target)}`
    const frames = tab.frames.all().filter(({ parentId }) => parentId)
    return [
      `tab ${tab.number} ${describe(tab)}${tab === current ? ' (current)' : ''}`,
      ...frames.map(({ name, url }) => `  frame ${name ? `${JSON.stringify(name)} ` : ''}${url}`),
    ]
  })
}
