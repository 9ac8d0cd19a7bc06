import { expect, test } from 'vitest'
import { untilHang } from '../src/cypress/hang.ts'

const launch = { env: { CYSCOPE_HANG_SECONDS: '2' }, options: {} }

test('a page that answers nothing has hung', async () => {
  const page = { send: () => new Promise(() => {}) }
  expect(await untilHang(() => page, launch, new AbortController().signal)).toMatchObject({ name: 'PageHang' })
})

test('one whose answer waits while this process is stalled has not', async () => {
  const over = new AbortController()
  const askedAgain = Promise.withResolvers()
  let pings = 0
  function send() {
    if (pings++) askedAgain.resolve('asked again')
    else setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500))
    // As from a socket, the answer comes after the timers that are overdue.
    return new Promise((resolve) => setTimeout(() => setImmediate(resolve), 10))
  }
  expect(await Promise.race([untilHang(() => ({ send }), launch, over.signal), askedAgain.promise])).toBe('asked again')
  over.abort()
})
