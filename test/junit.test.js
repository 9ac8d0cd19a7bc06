import * as fc from 'fast-check'
import { SaxesParser } from 'saxes'
import { afterAll, expect, test } from 'vitest'
import { createProject } from './support/project.js'
import { storeRun } from './support/store-run.js'

const project = createProject()
afterAll(() => project.dispose())

/** The exported elements in order. The parser throws at anything that is not well-formed. */
async function exported() {
  await project.cli('export', 'junit', '--out', 'junit.xml')
  const elements = []
  const parser = new SaxesParser()
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes }))
  parser.write(project.read('junit.xml')).close()
  return elements
}

test('each outcome has its element, and a fault outside the tests is an error', async () => {
  const tests = { 'Cart > adds': 'passed', pays: 'failed', retries: 'flaky', later: 'pending' }
  storeRun(project.dir, { 'cart.cy.js': tests, 'broken.cy.js': {} }, ({ record }) => {
    record.specs[1].error = { name: 'SyntaxError', message: 'Unexpected token\nat line 3' }
    record.incomplete = 'missing shard 2/2'
  })
  expect(await exported()).toMatchObject([
    { tag: 'testsuites', tests: '6', failures: '1', errors: '2', skipped: '1' },
    { tag: 'testsuite', name: 'cart.cy.js', tests: '4', time: '1.000' },
    { tag: 'testcase', name: 'Cart > adds', classname: 'cart.cy.js' },
    { name: 'pays' },
    { tag: 'failure', message: 'pays broke', type: 'AssertionError' },
    { name: 'retries' },
    { tag: 'system-out' },
    { name: 'later' },
    { tag: 'skipped' },
    { tag: 'testsuite', name: 'broken.cy.js' },
    { tag: 'testcase' },
    { tag: 'error', message: 'Unexpected token' },
    { tag: 'testsuite' },
    { tag: 'testcase' },
    { tag: 'error', message: 'missing shard 2/2' },
  ])
})

test('the XML is valid whatever titles and messages hold', async () => {
  const kept = `<a b="c">&amp; ]]> 'é😀'\t\r\n`
  const titles = [
    kept,
    '\0\x1b[31mred\ud800\uffff',
    ...(await fc.sample(fc.string({ unit: 'binary' }), { seed: 5, numRuns: 100 })),
  ]
  storeRun(project.dir, { 'a&b.cy.js': Object.fromEntries(titles.map((title) => [`t${title}`, 'failed'])) })
  const names = (await exported()).filter(({ tag }) => tag === 'testcase').map(({ name }) => name)
  expect(names).toHaveLength(new Set(titles).size)
  expect(names.slice(0, 2)).toEqual([`t${kept}`, 't\\u0000red\\ud800\\uffff'])
})
