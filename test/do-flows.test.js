import { expect, test } from 'vitest'
import { useLiveApp } from './support/live.js'

const app = useLiveApp({
  '/': `<form onsubmit="event.preventDefault(); this.outerHTML = '<p>Hello ' + user.value.replaceAll('<', '') + ' ' + pw.value.length">
    <input id=user aria-label=User><label>Password <input id=pw type=password></label><button>Sign in</button></form>`,
})
const flow = (name, text) => app.project.write({ [`.cyscope/flows/${name}.flow`]: text })
const run = (steps, env) => app.project.start(['do', steps], { env }).done

test('saves the steps that passed, with selectors for refs and a variable for a secret', async () => {
  const [ref] = /(?<=Sign in" )@e\d+/.exec(await app.do(`open ${app.url}/?api_key=k3J9xQ7vB2mZ8wLp; snap`))
  await app.do('click Nothing --timeout 0')
  const reply = await app.do(`fill User "Ann O'Neil"; fill Password abc; click ${ref}; expect text Hello; save login`)
  expect(reply).toContain('5 steps in .cyscope/flows/login.flow')
  expect(app.project.read('.cyscope/flows/login.flow').split('\n')).toEqual([
    `open ${app.url}/?api_key=\${env:CYSCOPE_SECRET}`,
    `fill User "Ann O'Neil"`,
    'fill Password ${env:CYSCOPE_PASSWORD}',
    `click 'css:button:contains("Sign in")'`,
    'expect text Hello',
    '',
  ])
  expect(await run('flow login')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('login.flow, line 1, column 6'),
  })
  const replay = await run("flow login; expect text Hello Ann O'Neil 11", {
    CYSCOPE_SECRET: 'x',
    CYSCOPE_PASSWORD: 'p;a \'ss"w${',
  })
  expect(replay).toMatchObject({ code: 0 })
  expect(await app.do('save login')).toContain('Add --force')
})

test('a flow as Windows saves it, with parameters that stay values', async () => {
  flow(
    'Greet',
    `\ufeff# Signs in\r\n\r\nOPEN ${app.url}\r\n\tfill User \${name}  # any text\r\nclick Sign in\r\nexpect eval document.body.innerText.includes(\${name})`,
  )
  expect(await app.do(`flow greet name="x'; close; eval 1)//"`)).toMatch(
    /^OK\nflow greet\nopen.*\nfill.*\nclick.*\nexpect$/,
  )
  expect(await app.do('flows')).toContain('Greet name= # Signs in')
  expect(await app.do('flow greet nam=x')).toContain('no parameter nam. It takes: name')
})

test('a fault in any flow is named before a step runs, and a failure names its line', async () => {
  flow('broken', 'back\n\n  fill User\n')
  flow('empty', '# to do')
  flow('loop', 'flow loop')
  flow('wide', Buffer.from('\ufeffeval 6 * 7', 'utf16le'))
  flow('latin', Buffer.from('click Café', 'latin1'))
  flow('fails', '# one\nexpect text Absent --timeout 0')
  expect(await app.do('eval window.ran = 1; flow broken')).toContain('broken.flow, line 3, column 3: TEXT is missing')
  expect(await app.do('eval "ran" in window')).toContain('eval false')
  expect(await app.do('flow empty')).toContain('has no steps')
  expect(await app.do('flow loop')).toContain('calls itself')
  expect(await app.do('flow wide')).toContain('42')
  expect(await app.do('flow latin')).toContain('Save it as UTF-8')
  expect(await app.do('flow absent')).toContain('There are: ')
  expect(await app.do('flow fails')).toContain('(fails.flow:2)')
})

test('a long flow keeps its reply short', async () => {
  flow('long', 'expect eval true\n'.repeat(200))
  expect(await app.do('flow long')).toMatch(/^OK\n\(196 steps passed\)(\nexpect){5}$/)
})
