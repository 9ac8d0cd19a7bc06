import type { CdpSession } from '../cdp/session.ts'

export async function valueOf<T>(session: CdpSession, expression: string): Promise<T> {
  const options = { expression, awaitPromise: true, returnByValue: true }
  const { result, exceptionDetails } = await session.send('Runtime.evaluate', options)
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text)
  return result.value
}

/** Calls a method of what a page script has put under `key`. */
export const callControl = <T>(session: CdpSession, key: string, name: string, args: unknown[]) =>
  valueOf<T>(session, `window[Symbol.for(${JSON.stringify(key)})].${name}(...${JSON.stringify(args)})`)
