import { stripVTControlCharacters } from 'node:util'
import { UserError } from '../../platform/errors.ts'
import { resolveRun } from '../../store/target.ts'
import type { TestError } from '../../trace/events.ts'
import { asEscape, COMMAND_SIGN } from '../../trace/inert.ts'
import { fullTitle, type RunRecord, type SpecResult, type TestResult } from '../../trace/run.ts'
import { writeOut } from '../out-file.ts'
import type { Handler } from '../tool.ts'
import type { params } from './tool.ts'

/** Characters that XML 1.0 cannot hold even as a reference. */
const FORBIDDEN = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu

const asReference = (char: string) => `&#${char.charCodeAt(0)};`

const escape = (text: string, special = /[&<>\r]/g) =>
  stripVTControlCharacters(text)
    .replace(FORBIDDEN, asEscape)
    .replace(special, asReference)
    .replace(COMMAND_SIGN, asReference)

/** `content` is text, or elements that are already written. */
function element(
  name: string,
  attributes: Record<string, string | number | undefined>,
  content: string | string[] = [],
) {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined)
  const start = name + given.map(([key, value]) => ` ${key}="${escape(String(value), /[&<>"\t\n\r]/g)}"`).join('')
  if (!content.length) return `<${start}/>`
  return `<${start}>${typeof content === 'string' ? escape(content) : `\n${content.join('\n')}\n`}</${name}>`
}

interface Case {
  outcome: 'passed' | 'failure' | 'error' | 'skipped'
  xml: string
}

const seconds = (ms: number) => (ms / 1000).toFixed(3)
const describe = ({ name, message, source, codeFrame }: TestError) =>
  [`${name}: ${message}`, source && `at ${source.file}:${source.line}`, codeFrame].filter(Boolean).join('\n\n')
const problem = (tag: string, error: TestError = { name: 'Error', message: 'The test failed' }) =>
  element(tag, { message: error.message.trim().split('\n', 1)[0], type: error.name }, describe(error))

function testCase({ spec }: SpecResult, test: TestResult): Case {
  const error = test.attempts.findLast((attempt) => attempt.error)?.error
  const outcome = ({ passed: 'passed', failed: 'failure', pending: 'skipped', skipped: 'skipped' } as const)[test.state]
  const content = {
    passed: test.flaky
      ? [element('system-out', {}, `Flaky: an attempt failed.\n\n${error ? describe(error) : ''}`)]
      : [],
    failure: [problem('failure', error)],
    skipped: [element('skipped', { message: test.state === 'skipped' ? 'A hook failed' : undefined })],
  }[outcome]
  const name = fullTitle(test) + (test.occurrence ? ` (${test.occurrence + 1})` : '')
  return {
    outcome,
    xml: element('testcase', { name, classname: spec, file: spec, time: seconds(test.durationMs) }, content),
  }
}

/** A fault outside any test is a case of its own, or the file would read as a pass. */
const errorCase = (classname: string, name: string, error: TestError): Case => ({
  outcome: 'error',
  xml: element('testcase', { name, classname, time: seconds(0) }, [problem('error', error)]),
})

function counts(cases: Case[]) {
  const count = (wanted: Case['outcome']) => cases.filter(({ outcome }) => outcome === wanted).length
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') }
}

function junitXml(run: RunRecord): string {
  const suites = run.specs.map((spec) => {
    const cases = spec.tests.map((test) => testCase(spec, test))
    if (spec.error) cases.push(errorCase(spec.spec, 'The spec runs', spec.error))
    return { name: spec.spec, durationMs: spec.durationMs, cases }
  })
  const message = run.incomplete ?? (run.state === 'finished' ? undefined : `The run did not finish (${run.state})`)
  if (message) {
    const cases = [errorCase('cyscope', 'The run is complete', { name: 'IncompleteRun', message })]
    suites.push({ name: 'cyscope', durationMs: 0, cases })
  }
  const timestamp = new Date(run.startedAt).toISOString().slice(0, 19)
  const written = suites.map(({ name, durationMs, cases }) => {
    const content = cases.map(({ xml }) => xml)
    return element('testsuite', { name, ...counts(cases), time: seconds(durationMs), timestamp }, content)
  })
  const all = { name: 'Cypress', ...counts(suites.flatMap(({ cases }) => cases)), time: seconds(run.durationMs) }
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', all, written)}\n`
}

const exportJunit: Handler<typeof params> = ({ target, out }, context) => {
  const used = resolveRun(context.store, target)
  const run = used.kind === 'live' && !target ? context.store.lastRun('test') : used
  if (run?.kind !== 'test') throw new UserError(`${used.runId} is a live session, and JUnit XML needs a run of tests.`)
  const { file, bytes, shown } = writeOut(context, out, `${run.runId}.junit.xml`, junitXml(run))
  return { parts: [`Wrote run ${run.runId} as JUnit XML to ${shown}.`], json: { runId: run.runId, file, bytes } }
}
export default exportJunit
