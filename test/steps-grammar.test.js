import { runInNewContext } from 'node:vm'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { UserError } from '../src/platform/errors.ts'
import { formatStep } from '../src/steps/grammar/format.ts'
import { parseLocator } from '../src/steps/grammar/locator.ts'
import { parseSteps } from '../src/steps/grammar/parse.ts'
import { urlMatches } from '../src/steps/urls.ts'
import { verbs } from '../src/steps/verbs/index.ts'
import { fitsWildcard } from '../src/trace/wildcard.ts'

const RUNS = { seed: 5, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) }
const PIECES = [
  ...' \t\n\r;#\'"`‘’“”\\/*()[]{}$:=@-+.aZ0é😀\0',
  '\r\n',
  '--',
  '--in',
  '--timeout',
  '--nth',
  '${a}',
  '$${',
  '${env:E}',
  ' # ',
  '//',
  'GET',
]
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 12 })
const words = (source, values) => parseSteps(source, values).map(({ verb, args }) => [verb, ...args])

describe('steps', () => {
  test.each([
    ["open /a#b?c=1; click 'button:Save'\n\n;;verify", [['open', '/a#b?c=1'], ['click', 'button:Save'], ['verify']]],
    [
      '# note\r\n  CLICK #save # why\r\nExpect Text Saved it',
      [
        ['click', '#save'],
        ['expect text', 'Saved it'],
      ],
    ],
    ['click button:"Save; now"', [['click', 'button:Save; now']]],
    ["fill input[name='a b'] “x y”", [['fill', "input[name='a b']", 'x y']]],
    ["fill a 'C:\\new\\\\ it\\'s'", [['fill', 'a', "C:\\new\\ it's"]]],
    [
      "fill a '--nth'; fill a -5",
      [
        ['fill', 'a', '--nth'],
        ['fill', 'a', '-5'],
      ],
    ],
    [
      "eval [1].map((x) => { f(';'); return `${x}` }); back",
      [['eval', "[1].map((x) => { f(';'); return `${x}` })"], ['back']],
    ],
    [
      "wait 'a' + 'b' --timeout 5; eval 'a; b'; eval i --x / 2",
      [
        ['wait', "'a' + 'b'"],
        ['eval', 'a; b'],
        ['eval', 'i --x / 2'],
      ],
    ],
    ['mock post /a 200 {\n "a": 1\n}', [['mock', '/a', '200', '{\n "a": 1\n}']]],
    [
      'goto /; fill a $${b}',
      [
        ['open', '/'],
        ['fill', 'a', '${b}'],
      ],
    ],
  ])('%j', (source, expected) => {
    expect(words(source)).toEqual(expected)
  })

  test.each([
    ['verify\r\n  clik a', 'line 2, column 3: This is not a step'],
    ["back\nfill a 'hunter2", 'line 2, column 8: This quote is never closed'],
    ['open /a click b', 'line 1, column 9: One word too many'],
    ['fill a', 'TEXT is missing'],
    ['expect txt a', 'expect text'],
    ['click a --nht 1', 'column 9: Unknown flag'],
    ['click a --nth x', 'whole number'],
    ['eval f((1)', 'column 7: This ( is never closed'],
    ["expect text ' '", 'empty'],
    ['press Entr', 'Name keys like'],
    ['timezone Mars/Base', 'not known'],
    ['save ../x', 'named with letters'],
    ['fill a ${env:UNSET}', 'Set UNSET in the environment'],
    ['constructor', 'not a step'],
    ['back;'.repeat(10_001), 'The limit is 10000 steps'],
  ])('refuses %.30j', (source, message) => {
    expect(() => parseSteps(source)).toThrow(message)
  })

  test('any text parses, or is refused with its place', async () => {
    const step = fc.tuple(fc.constantFrom(...verbs.keys()), hostile, hostile).map((parts) => parts.join(' '))
    const property = fc.property(fc.array(step, { maxLength: 3 }), (steps) => {
      let parsed
      try {
        parsed = parseSteps(steps.join(';'), { params: { a: '1' } })
      } catch (error) {
        expect(error).toBeInstanceOf(UserError)
        return void expect(error.message).toMatch(/line \d+, column [1-9]/)
      }
      expect(parseSteps(parsed.map(formatStep).join('\n'))).toEqual(parsed)
    })
    await fc.assert(property, RUNS)
  })

  test('a formatted step parses back to itself', async () => {
    const step = fc.oneof(
      fc.record({ verb: fc.constant('fill'), args: fc.tuple(hostile, hostile), flags: fc.record({ in: hostile }) }),
      fc.record({ verb: fc.constantFrom('eval', 'block'), args: fc.tuple(hostile) }),
    )
    await fc.assert(
      fc.property(step, (each) => void expect(parseSteps(formatStep(each))).toEqual([each])),
      RUNS,
    )
  })

  test('a parameter is always one value, also in code', async () => {
    const flow = 'fill x ${a}\nfill x \'<${a}>\'\neval [${a}, \'${a}\', "${a}", `${a}`]\nmock /x 200 [${a}, "${a}"]'
    const property = fc.property(hostile, (a) => {
      const [bare, quoted, code, mock, ...more] = words(flow, { params: { a } })
      expect([bare[2], quoted[2], ...runInNewContext(code[1]), ...JSON.parse(mock[3]), ...more]).toEqual([
        a,
        `<${a}>`,
        ...Array(6).fill(a),
      ])
    })
    await fc.assert(property, RUNS)
  })

  test.each(['(', '[a', '/', '/[', '/* ', '\\\\`', '`', '"a" ', '${', '\\', 'a:', '# ', '--'])(
    'a very long run of %s ends',
    (piece) => {
      for (const verb of ['click', 'eval', "eval '"]) {
        try {
          expect(parseSteps(`${verb} x=${piece.repeat(100_000)}'`)).toHaveLength(1)
        } catch (error) {
          expect(error).toBeInstanceOf(UserError)
        }
      }
    },
  )
})

describe('targets', () => {
  test.each([
    ['@e12', { ref: 12 }],
    ['Button: Save: all', { role: 'button', name: 'Save: all' }],
    ['button:disabled', { role: 'button', name: 'disabled', css: 'button:disabled' }],
    ['Note: read me', { name: 'Note: read me' }],
    ['li:first-child', { name: 'li:first-child', css: 'li:first-child' }],
    ['text:#1', { name: '#1' }],
    ['css:Menu', { css: 'Menu' }],
  ])('%s', (target, locator) => {
    expect(parseLocator(target)).toEqual(locator)
  })

  test('any text is some locator, and a test id cannot leave its string', async () => {
    const property = fc.property(fc.constantFrom('', 'button:', 'css:', 'text:', '@e'), hostile, (prefix, text) => {
      const { ref, name, css } = parseLocator(prefix + text)
      expect(ref ?? name ?? css).toBeDefined()
      expect(parseLocator(`testid:${text}`).css).toMatch(/^(?:\[[\w-]+="(?:[^"\\\n\r]|\\[\da-f]+ )*"\],?)+$/)
    })
    await fc.assert(property, RUNS)
  })
})

describe('patterns', () => {
  test.each([
    ['http://h/api/users/7?x=1', '**/api/users/*', true],
    ['http://h/login?next=/cart', '/cart', false],
    ['http://h/#/cart?x', '/cart', true],
    ['http://api.test/x', '/api', false],
    ['http://h/caf%C3%A9', '/café', true],
    ['http://h/a', '/', false],
    ['http://h/?a', '/', true],
  ])('%s and %s', (url, pattern, expected) => {
    expect(urlMatches(url, pattern)).toBe(expected)
  })

  test('a wildcard agrees with a regular expression', async () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 })
    const agrees = (value, pattern) =>
      fitsWildcard(value, pattern) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value)
    await fc.assert(fc.property(text('a', 'b'), text('a', 'b', '*'), agrees), RUNS)
  })
})
