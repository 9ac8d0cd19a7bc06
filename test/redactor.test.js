import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Redactor } from '../src/trace/redactor.ts'

const SEEDED = { seed: 7, numRuns: 300 }
const KEY = 'v8Qm2LtX5rBn9KdW3hYc'
const base64 = (text, kind = 'base64') => Buffer.from(text).toString(kind)
const JWT = `${base64('{"alg":"HS256"}', 'base64url')}.${base64('{"sub":"7"}', 'base64url')}.Zk4Tq9Wm1Xc7Rb2Vn6Lp`

function knowing(value, kind) {
  const redactor = new Redactor()
  redactor.learn(value, kind)
  return redactor
}

const html = (text) =>
  text.replace(/[&<>"']/g, (char) => ({ '&': '&amp;', '<': '&lt;' })[char] ?? `&#${char.charCodeAt(0)};`)
const json = (text) => JSON.stringify(text).slice(1, -1)
const ENCODINGS = {
  plain: (text) => text,
  url: encodeURIComponent,
  lowerUrl: (text) => encodeURIComponent(text).replace(/%../g, (escape) => escape.toLowerCase()),
  form: (text) => new URLSearchParams({ a: text }).toString().slice(2),
  json,
  asciiJson: (text) =>
    json(text).replace(/[^ -~]|[<>&]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`),
  html,
}
const secrets = fc
  .string({ unit: fc.constantFrom(...'abXY019 &/+="\'<>@#!$?é€😀\\%'), minLength: 6, maxLength: 30 })
  .map((middle) => `Q7${middle}z9Z`)

describe('a known value', () => {
  test('is hidden in any encoding, and in any two on top of each other', async () => {
    const encodings = fc.constantFrom(...Object.keys(ENCODINGS))
    const property = fc.property(secrets, encodings, encodings, (secret, inner, outer) => {
      const encoded = ENCODINGS[outer](ENCODINGS[inner](secret))
      expect(knowing(secret).text(`a&amp;b (${encoded}) c%20d`)).toBe('a&amp;b ([redacted]) c%20d')
    })
    await fc.assert(property, { ...SEEDED, numRuns: 1500 })
  })

  test('is hidden in base64 at any alignment', async () => {
    const kinds = fc.constantFrom('base64', 'base64url')
    const property = fc.property(secrets, fc.string(), fc.string(), kinds, (secret, before, after, kind) => {
      const left = knowing(secret).text(base64(before + secret + after, kind))
      expect(left).toContain('[redacted]')
      expect(left.length).toBeLessThanOrEqual(base64(before + after).length + '[redacted]'.length + 6)
    })
    await fc.assert(property, SEEDED)
  })

  test('is hidden among many that start alike', async () => {
    const values = fc.uniqueArray(fc.stringMatching(/^ses1[ab1]{6,12}$/), { minLength: 1, maxLength: 60 })
    const property = fc.property(values, (all) => {
      const redactor = new Redactor()
      for (const value of all) redactor.learn(value)
      expect(redactor.text(all.join(' '))).toBe(all.map(() => '[redacted]').join(' '))
    })
    await fc.assert(property, SEEDED)
  })

  test.each([
    [`expected 'signed ${KEY.slice(0, 11)}…' to equal`, "expected 'signed [redacted]…' to equal"],
    [`${KEY.slice(0, 7)}...`, '[redacted]...'],
    [`${'x '.repeat(150)}${KEY.slice(0, 9)}`, `${'x '.repeat(150)}[redacted]`],
  ])('is hidden when cut short', (text, hidden) => expect(knowing(KEY).text(text)).toBe(hidden))

  test('counts from 8 characters, and from 4 as a whole word when typed', () => {
    expect(knowing('ab12cd').text('ab12cd')).toBe('ab12cd')
    expect(knowing('ab12{enter}', 'typed').text('ab12 cab12 ab123 x%3Dab12')).toBe(
      '[redacted] cab12 ab123 x%3D[redacted]',
    )
  })

  test.each(['test', 'password', 'failed', 'step-end', 'input', 'checkout', 'trace123', '1234'])(
    'such as %s leaves the structure alone',
    (password) => {
      const redactor = knowing(password, 'typed')
      const skeleton = [
        { type: 'step-end', state: 'failed', id: '1234', trace: 'trace123', kind: 'test', title: ['checkout test'] },
        { spec: 'cypress/e2e/checkout/test.cy.js', args: ['input[type=password]', '[name="password"]', '#password'] },
        { type: 'dom', names: ['input', 'type'], inserted: [[0, 0, [[0, 0, 1, 'password']]]] },
        '1 test failed · cypress/e2e/checkout.cy.js:1234 · [data-test=checkout] · Wrong password',
      ]
      expect(redactor.data(skeleton)).toEqual(skeleton)
      expect(redactor.data({ name: 'type', args: [password] }).args).toEqual(['[redacted]'])
      expect(redactor.text(`signIn('${password}')`)).toBe("signIn('[redacted]')")
    },
  )
})

const request = (more) => ({ type: 'request', url: 'http://a/', headers: {}, ...more })
const step = (name, ...args) => ({ type: 'step', name, args })

test.each([
  ['a Bearer header', request({ headers: { Authorization: `Bearer ${KEY}` } })],
  ['a Basic header', request({ headers: { authorization: `Basic ${base64(`ada:${KEY}`)}` } })],
  ['a key header', request({ headers: { 'X-Api-Key': KEY } })],
  ['a cookie', request({ headers: { cookie: `theme=dark; shop=${KEY}` } })],
  [
    'a second Set-Cookie',
    { type: 'response', headers: { 'set-cookie': `a=b; Path=/\n_app_session=${KEY}; HttpOnly` } },
  ],
  ['a query', request({ url: `http://a/?order=17&token=${KEY}#top` })],
  ['a fragment', { type: 'navigation', url: `http://a/#access_token=${KEY}&state=1` }],
  ['an OAuth code', request({ url: `http://a/back?code=${KEY}` })],
  ['a form', request({ body: { text: `user%5Bname%5D=ada&user%5Bpassword%5D=${KEY}` } })],
  [
    'a multipart form',
    request({ body: { text: `Content-Disposition: form-data; name="secret"\r\n\r\n${KEY}\r\n--` } }),
  ],
  ['JSON', { type: 'request-end', body: { text: `{"data":{"tokens":{"access":"${KEY}"}}}` } }],
  ['JSON cut short', { type: 'request-end', body: { text: `{"refreshToken":"${KEY}","na` } }],
  ['a hidden field', { type: 'request-end', body: { text: `<input value="${KEY}" type="hidden" name="_csrf">` } }],
  ['storage', { type: 'state', localStorage: { user: `{"name":"ada","authToken":"${KEY}"}` } }],
  ['stored cookies', { type: 'state', cookies: [{ name: 'sid', value: KEY, domain: 'a' }] }],
  ['cy.request', step('request', { url: '/', auth: { user: 'ada', pass: KEY } })],
  ['its result', { type: 'step-end', result: { body: { client_secret: KEY } } }],
  ['cy.setCookie', step('setCookie', 'session', KEY)],
  ['setItem', step('invoke', 'setItem', 'token', KEY)],
  ['typing', step('get', 'form [data-cy=password-input]'), step('type', `${KEY}{enter}`)],
])('a secret in %s is hidden there and wherever it comes later', (_, ...events) => {
  const redactor = new Redactor()
  for (const event of events) redactor.learnFrom(event)
  expect(JSON.stringify(redactor.data(events))).not.toContain(KEY)
  expect(redactor.text(`saw ${KEY} from ada`)).toBe('saw [redacted] from ada')
})

test('settings and variables are learned by name, and ordinary ones are not', () => {
  const redactor = new Redactor({ names: ['tenant-ref'], patterns: [/acme-\d+/g] })
  redactor.learnNamed({
    CYPRESS_TENANT_REF: 'northwind',
    DB: 'postgres://app:pl4in-enough@db/shop',
    nested: { adminPassword: 'correct horse battery' },
    SSH_KEY: '/home/ada/.ssh/id',
    USE_AUTH: 'disabled',
    AUTH: 'https://login.example.test/start',
    PWD: '/home/ada/shop',
  })
  expect(redactor.text('northwind, pl4in-enough, correct horse battery, acme-12')).toBe(
    Array(4).fill('[redacted]').join(', '),
  )
  const ordinary = '/home/ada/.ssh/id disabled https://login.example.test/start /home/ada/shop'
  expect(redactor.text(ordinary)).toBe(ordinary)
})

test.each([
  [`got ${JWT}.`, 'got [redacted].'],
  [`key ${'sk_live_' + KEY}`, 'key [redacted]'],
  [`${'AKIA' + 'ABCDEFGHIJ234567'}`, '[redacted]'],
  ['/a?x=1&api_key=abc123&y=2', '/a?x=1&api_key=[redacted]&y=2'],
  ['next=%2Fa%3Ftoken%3Dabc123%26y%3D2', 'next=%2Fa%3Ftoken%3D[redacted]%26y%3D2'],
  ['{"password": "a \\" b9!", "otp":123456}', '{"password": "[redacted]", "otp":"[redacted]"}'],
  ['"{\\"secret\\":\\"hunter\\"}"', '"{\\"secret\\":\\"[redacted]\\"}"'],
  ["const dbPassword = 'hunter'", "const dbPassword = '[redacted]'"],
  ['DB_PASSWORD=hunter npm start', 'DB_PASSWORD=[redacted] npm start'],
  ['seed --db-password "a b9" --token is-missing', 'seed --db-password "[redacted]" --token is-missing'],
  [`using API key ${KEY}.`, 'using API key [redacted].'],
  [`GET /reset-password/${KEY}?a=1`, 'GET /reset-password/[redacted]?a=1'],
  ['x-api-key: abc123def', 'x-api-key: [redacted]'],
  [`"Authorization": "Bearer ${KEY}"`, '"Authorization": "Bearer [redacted]"'],
  [`Cookie: theme=dark; sid=${KEY}`, 'Cookie: theme=dark; sid=[redacted]'],
  ['redis://:p@ss@cache:6379', 'redis://:[redacted]@cache:6379'],
  ["cy.get('#password')\n  .type('hunter{enter}')", "cy.get('#password')\n  .type('[redacted]{enter}')"],
  ['-----BEGIN PRIVATE KEY-----\nMIIE\nvQIB\n-----END', '-----BEGIN PRIVATE KEY-----\n[redacted]\n\n-----END'],
])('a pattern hides the secret in %j', (text, hidden) => expect(new Redactor().text(text)).toBe(hidden))

test.each([
  'Password must be 12 characters',
  'Password: must be longer. Token: expired. Unexpected token: punc',
  'commit 9b1de4c07a5f3e28d6b0c41f7e92a35d8c60b7f4, order 3f8e1c52-7a90-4b6d-9c13-d25e8f0a7b64, SKU-SECRET-SAUCE-12',
  '{"errors":{"password":["is too short (minimum is 8 characters)"],"token":"expired"},"tokens":1520}',
  '{"password":"Password","token_type":"Bearer","key":"3f8e1c52-7a90-4b6d-9c13-d25e8f0a7b64","code":"E_42"}',
  'Authorization: Bearer undefined',
  '/a?token=undefined&page=2&key=price&nextPageToken=abc123def456',
  'Basic authentication failed; the Bearer token is missing',
  'http://auth:3000/login and ada@example.test and git@host:a/b',
  "fetch(url, { credentials: 'include', token: user.token, password: Cypress.env('PASSWORD') })",
  "const selectors = { password: '#password', token: `${prefix}-1` }; if (token === null) token = read()",
  '<input type="password" name="password" placeholder="Your password"><label>Password</label>',
  "cy.get('#forgot-password-email').type('ada@example.test'); cy.get('#password').type(password)",
  '.token:hover { --auth: #1a2b3c }',
])('%j stays as it is, and teaches nothing', (text) => {
  const redactor = new Redactor()
  redactor.learnFrom({ type: 'request-end', body: { text } })
  expect(redactor.text(text)).toBe(text)
  expect(redactor.revision).toBe(0)
})

test('a text of many megabytes is redacted, also across the parts that it is read in', () => {
  const redactor = new Redactor()
  for (const start of ['Bearer ', 'token=', '-----BEGIN PRIVATE KEY-----']) {
    expect(redactor.text(start + 'a1'.repeat(2 ** 22)).slice(0, start.length + 10)).toBe(`${start}[redacted]`)
  }
  const filler = ' '.repeat(2 ** 20 - 10)
  expect(redactor.text(`${filler}token=${KEY} rest`).slice(filler.length)).toBe('token=[redacted] rest')
})

test('any data keeps its shape, and a second pass changes nothing', async () => {
  const pieces = [
    'token',
    'password',
    '=',
    ': ',
    '"',
    '\\',
    '&',
    ' ',
    '%3D',
    '\n',
    KEY,
    'Bearer ',
    'cookie',
    '://',
    '@',
  ]
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((each) => each.join(''))
  const shape = (value) => JSON.stringify(value, (_, item) => (typeof item === 'object' ? item : 0))
  const property = fc.property(fc.jsonValue(), texts, (value, text) => {
    const redactor = knowing(KEY)
    const event = { type: 'note', value, text }
    redactor.learnFrom(event)
    const once = redactor.data(event)
    expect(shape(once)).toBe(shape(event))
    expect(once.text).not.toContain(KEY)
    expect(redactor.data(once)).toEqual(once)
  })
  await fc.assert(property, SEEDED)
})
