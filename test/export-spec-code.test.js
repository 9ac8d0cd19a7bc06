import { runInNewContext } from 'node:vm'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { js, print, Remark } from '../src/explore/spec/code.ts'
import { urlPattern } from '../src/explore/spec/network.ts'
import { referring } from '../src/explore/spec/scene.ts'
import { steadyText } from '../src/explore/spec/varying.ts'
import { urlMatches } from '../src/steps/urls.ts'

const PIECES = [...'\'"`\\/;\n\r\0\u2028\u2029\u202e\ud800 é😀a7', '${x}', '{enter}', '*/', '//', ';\n', '__proto__']
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 12 })
const styles = fc.record({ quote: fc.constantFrom("'", '"'), semicolons: fc.boolean(), hasCyEnv: fc.constant(false) })
const check = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 500 })

describe('text in generated code', () => {
  it('stays text, on one line, as a string, a key or a comment', async () => {
    await check(hostile, styles, (text, style) => {
      const code = print(js`// ${new Remark(text)}\nkeep(${text}, ${{ [text]: [text] }});`, style)
      const calls = []
      runInNewContext(code, { keep: (first, object) => calls.push([first, JSON.stringify(object)]) })
      expect(calls).toEqual([[text, JSON.stringify({ [text]: [text] })]])
      expect(code.split(/[\n\r\u2028\u2029]/)).toHaveLength(2)
    })
  })

  it('stays text in a pattern that leaves out an id', async () => {
    await check(hostile, hostile, styles, (before, after, style) => {
      const code = print(steadyText(`${before} Order 48211 ${after}`, []), style)
      const pattern = runInNewContext(code)
      expect(pattern.test(`${before} Order 90007 ${after}`)).toBe(true)
      expect(pattern.test(`${before} Error 48211 ${after}`)).toBe(false)
      expect(code).not.toMatch(/[\n\r\u2028\u2029]/)
    })
  })

  it('refers to a secret, and gives the same text back', async () => {
    await check(hostile, hostile, hostile, styles, (before, rest, after, style) => {
      const secret = `hunter${rest}`
      const code = print(referring(before + secret + after, { env: { CYPRESS_PIN: secret } }), style)
      expect(code).not.toContain('hunter')
      expect(runInNewContext(code, { Cypress: { env: (name) => ({ PIN: secret })[name] } })).toBe(
        before + secret + after,
      )
    })
  })
})

it.each([
  ['Saved at 10:42:07 PM', 'Saved at 9:01:00 AM'],
  ['Due March 3rd, 2027', 'Due May 14th, 2028'],
  ['Created 2027-01-05', 'Created 2027-02-11'],
  ['Good morning, Ada', 'Good evening, Ada'],
  ['Edited 2 minutes ago', 'Edited just now'],
  ['Ticket #7 opened', 'Ticket #8 opened'],
  ['Key 3f2b8c1e-1111-4222-8333-abcdefabcdef', 'Key 00000000-1111-4222-8333-000000000000'],
])('a check on %j holds on another day', (seen, later) => {
  expect(later).toMatch(steadyText(seen, []))
})

it('keeps counts and prices, and makes no check of a time alone', () => {
  expect(steadyText('3 items, $12.50', [])).toBe('3 items, $12.50')
  expect(steadyText('10:42', [])).toBeUndefined()
})

it('matches the URLs that a step does', () => {
  const urls = ['/', '/cart', '/login?next=/cart', '/api/items/7', '/api/items?page=2', '/caf%C3%A9']
  for (const pattern of ['/', '/cart', '/api/*/7', 'page=2', '/café'])
    for (const url of urls.map((path) => `http://localhost:3000${path}`))
      expect(urlPattern(pattern).test(url), `${pattern} on ${url}`).toBe(urlMatches(url, pattern))
})
