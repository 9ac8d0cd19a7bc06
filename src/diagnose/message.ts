import type { TestError } from '../trace/events.ts'
import { clip } from '../trace/text.ts'

/** Paragraphs of Cypress's errors that are the same for everyone. */
const BOILERPLATE =
  /^(?:https:\/\/on\.cypress\.io|Fix this problem|When Cypress detects|This behavior is configurable|Because this error occurred|Although you have test retries|Common situations|You can typically solve|This was considered a failure|If you do not want status codes|Cypress could not associate|We dynamically generated|The stack trace for this error|From Node\.js Internals|You can fix this problem|Learn more|Read more)/

/** Where Cypress stops describing the failure and begins to explain or dump. */
const TAIL = /\n\n(?:-{20,}|You can typically solve|Common situations|The stack trace for this error)/

/** An error's message on one line, without Cypress's general advice. */
export function gist({ name, message }: Pick<TestError, 'name' | 'message'>, max = 220): string {
  const text = message
    .split(TAIL)[0]!
    .replace(/^Timed out retrying after \d+ms: /, '')
    .replace(
      /^The following error originated from your (application|test) code, not from Cypress\.[^\n]*\s+> /,
      `uncaught in the $1: ${name}: `,
    )
    .replace(/(?<=failed because the page updated)[^\n]*/, ' and its subject left the DOM')
    .split(/\n\s*\n/)
    .filter((paragraph) => !BOILERPLATE.test(paragraph.trim()))
    .join(' ')
    .replaceAll('`', '')
  const isNamed = /^(?:Assertion|Cypress|TestingLibraryElement)?Error$|^StepFailure$/.test(name) || text.includes(name)
  return clip(isNamed ? text : `${name}: ${text}`, max)
}

/** Without what differs between two occurrences of one problem. */
export const withoutNumbers = (text: string) => text.slice(0, 300).replace(/\b[\da-f-]{8,}\b|\d+/gi, '0')
