import type { TestError } from '../../trace/events.ts'
import { safely, type Driver, type DriverError } from './driver.ts'
import { toJson } from './values.ts'

const MAX_COMPARED = 64_000
const MAX_MESSAGE = 32_000
const MAX_FRAMES = 12

interface Chai {
  util: { inspect(value: unknown): string; getActual(assertion: unknown, args: unknown[]): unknown }
}

/** Describes a driver's errors. Cypress turns `actual` and `expected` into text, so they are copied before it can. */
export function watchErrors(driver: Driver, specWindow: Window): (error: DriverError, hook?: string) => TestError {
  const compared = new Map<string | undefined, Pick<TestError, 'actual' | 'expected'>>()
  const seen = new WeakSet<DriverError>()
  const { util } = Reflect.get(specWindow, 'chai') as Chai
  const { getActual } = util
  let last: { actual: unknown; expected: unknown } | undefined
  // Chai asks for this just before it throws. Wrapping the assertion itself would change the error's stack.
  const watching: typeof getActual = (assertion, args) =>
    (last = { actual: getActual(assertion, args), expected: args[3] }).actual
  util.getActual = watching
  driver.on('run:end', () => util.getActual === watching && (util.getActual = getActual))
  const firstLine = (error: DriverError) => error.message?.split('\n', 1)[0]
  function keep(error: DriverError) {
    if (error.expected === undefined || seen.has(error)) return
    seen.add(error)
    const isLast = last && [last.expected, util.inspect(last.expected)].includes(error.expected)
    const pair = isLast ? last! : error
    const [actual, expected] = [pair.actual, pair.expected].map((value) => toJson(value, MAX_COMPARED))
    compared.set(firstLine(error), { actual, expected })
  }
  const { fail } = driver.cy
  driver.cy.fail = function (error, ...rest) {
    safely(() => keep(error))
    return fail.call(this, error, ...rest)
  }

  return (error, hook) => {
    const frames = (error.parsedStack ?? []).filter(({ line }) => line)
    const own = frames.find(
      ({ absoluteFile, relativeFile = '' }) => absoluteFile && !/node_modules|__cypress|^\w{2,}:/.test(relativeFile),
    )
    const stackLines = error.stack?.split('\n').filter((line) => /^\s+at |^From /.test(line))
    return {
      name: String(error.name ?? 'Error'),
      message: String(toJson(String(error.message ?? error), MAX_MESSAGE)),
      stack: stackLines?.slice(0, MAX_FRAMES).join('\n') || undefined,
      ...compared.get(firstLine(error)),
      source: own && { file: own.absoluteFile!, line: own.line!, column: own.column },
      hook,
      docsUrl: [error.docsUrl].flat()[0],
    }
  }
}
