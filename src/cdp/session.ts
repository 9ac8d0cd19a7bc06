import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js'

type Commands = ProtocolMapping.Commands
type Events = ProtocolMapping.Events

/** One target of the DevTools protocol: a page, a frame, a worker or a Node process. */
export interface CdpSession {
  send<Method extends keyof Commands>(
    method: Method,
    ...params: Commands[Method]['paramsType']
  ): Promise<Commands[Method]['returnType']>
  /** Returns what removes the listener. */
  on<Event extends keyof Events>(event: Event, listener: (params: Events[Event][0]) => void): () => void
}

/** For a call that may fail without harm: the target lacks the domain, or has gone. */
export const optional = <T>(call: Promise<T>): Promise<T | undefined> => call.catch(() => undefined)

/** What `work` gives, or undefined after `ms`. A page in an endless loop answers no call. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined
  try {
    return await Promise.race([work, new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined)))])
  } finally {
    clearTimeout(timer)
  }
}
