import type { Protocol } from 'devtools-protocol'
import { optional, within, type CdpSession } from '../cdp/session.ts'
import { toPlain } from '../recorder/live/plain.ts'
import type { Evaluation } from '../steps/driver.ts'
import { StepFailure } from '../steps/step.ts'

/** The frame to run in, or with `includeCommandLineAPI` a Node process that lends its `require`. */
type Scope = Pick<Protocol.Runtime.EvaluateRequest, 'contextId' | 'includeCommandLineAPI'>

const objectGroup = 'cyscope-eval'
const IS_FUNCTION = /^(?:async\b\s*)?(?:\(\s*\)\s*=>|function\s*\(\s*\))/

/** Tells a function that is the whole code, and so is meant to be called, from one that the code only yields. */
const finishing = (callsIt: boolean) => `async function () {
  const value = await (${callsIt} && typeof this === 'function' ? this() : this)
  return { truthy: !!value, value: value === undefined ? undefined : (${toPlain})(value) }
}`

function resultOf({
  result,
  exceptionDetails: thrown,
}: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject {
  if (!thrown) return result
  const { description, value } = thrown.exception ?? {}
  throw new StepFailure(`it threw ${description?.split('\n    at ')[0] ?? JSON.stringify(value) ?? thrown.text}`)
}

async function run(session: CdpSession, scope: Scope, code: string, timeout: number): Promise<Evaluation> {
  // As in the DevTools console: top-level await works, `let` may be repeated, and `{…}` is an object.
  const evaluate = (expression: string) =>
    session.send('Runtime.evaluate', {
      expression,
      ...scope,
      objectGroup,
      timeout,
      replMode: true,
      awaitPromise: true,
      userGesture: true,
      silent: true,
    })
  let answer = await evaluate(/^\{.*\}$/s.test(code) || /^(?:async\s+)?function\s*\(/.test(code) ? `(${code}\n)` : code)
  if (answer.exceptionDetails?.exception?.description?.startsWith('SyntaxError: Illegal return'))
    answer = await evaluate(`(async () => {${code}\n})()`)
  const { objectId, type, value, description } = resultOf(answer)
  if (!objectId || type === 'symbol') {
    const isJson = value !== undefined || type === 'undefined'
    return isJson ? { value, truthy: !!value } : { value: description, truthy: !/^(?:NaN|-0|0n)$/.test(description!) }
  }
  const functionDeclaration = finishing(IS_FUNCTION.test(code))
  return resultOf(
    await session.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration,
      awaitPromise: true,
      returnByValue: true,
      silent: true,
    }),
  ).value
}

/** Runs a user's code in a frame or a Node process. */
export async function evaluate(
  session: CdpSession,
  scope: Scope,
  code: string,
  timeoutMs: number,
): Promise<Evaluation> {
  const limit = Math.max(timeoutMs, 1000)
  const tooSlow = new StepFailure(`it gave no result in ${limit} ms`)
  try {
    const evaluation = await within(limit + 500, run(session, scope, code, limit))
    if (!evaluation) throw tooSlow
    return evaluation
  } catch (error) {
    throw /Execution was terminated|Internal error/.test(String(error)) ? tooSlow : error
  } finally {
    void optional(session.send('Runtime.releaseObjectGroup', { objectGroup }))
  }
}
