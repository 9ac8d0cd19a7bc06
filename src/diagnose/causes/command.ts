import type { Step } from '../../store/timeline/steps.ts'
import type { TestError } from '../../trace/events.ts'
import { clip, joinWords } from '../../trace/text.ts'
import type { Evidence, Finding } from '../diagnosis.ts'
import { gist } from '../message.ts'
import { excerpt } from '../scene/calls.ts'
import type { Scene } from '../scene/scene.ts'
import { isBranch } from '../values.ts'

const UNREACHABLE =
  /\b(?:ECONNREFUSED|ENOTFOUND|ECONNRESET|ETIMEDOUT|EAI_AGAIN|EHOSTUNREACH|ESOCKETTIMEDOUT|ERR_CONNECTION_\w+|ERR_NAME_NOT_RESOLVED)\b[^\n]*|socket hang up/

function failingLine({ codeFrame }: TestError): Evidence | undefined {
  const line = /^>.*/m.exec(codeFrame ?? '')?.[0]
  return line ? { text: clip(line, 160) } : undefined
}

/** What the error alone tells, for a spec that did not load or a test without a trace. */
export function fromError(error: TestError): Finding | undefined {
  const { name, message } = error
  const refused = UNREACHABLE.exec(message)?.[0]
  const url = /^https?:\/\/\S+$/m.exec(message)?.[0]
  if (refused && /cy\.(?:visit|request)\(|net::/.test(message)) {
    const summary = `no server answers${url && !url.includes('on.cypress.io') ? ` ${url}` : ''}: ${clip(refused, 100)}`
    return { category: 'server-down', side: 'environment', score: 0.97, summary, key: `server-down ${refused}` }
  }
  if (/^`cy\.(?:task|exec)\(.*(?:failed|timed out)/.test(message)) {
    return { category: 'test-error', side: 'environment', score: 0.9, summary: gist(error, 400) }
  }
  const isMisuse =
    /^The following error originated from your test code|^A fixture file could not be found|could not find a registered alias|Syntax error, unrecognized expression|can only be called on|requires a (?:valid|DOM)|mixing up async and sync|returned a promise from|only accepts? |must be a |cannot accept an empty string|expected to run against origin|Invalid Chai property|could not be found\. Could not build/.test(
      message.split('\n', 1)[0]!,
    )
  const isThrown =
    /^(?:Type|Reference|Syntax|Range)Error$/.test(name) && !message.includes('from your application code')
  return isThrown || (isMisuse && !message.includes('single element'))
    ? { category: 'test-error', side: 'test', score: 0.94, summary: gist(error, 400), evidence: [failingLine(error)] }
    : undefined
}

/** What `cy.request`, `cy.wait` or `cy.exec` yielded, in short. */
export function yielded(scene: Scene, { name, result }: Step): string | undefined {
  if (result === undefined) return undefined
  const show = (value: unknown) =>
    value != null && excerpt(scene, typeof value === 'string' ? value : JSON.stringify(value))
  if (!isBranch(result) || Array.isArray(result)) return show(result) || undefined
  const { request, response } = result as Record<string, Record<string, unknown> | undefined>
  if (name === 'request') return joinWords(String(result.status), show(result.body))
  if (name !== 'wait' || !request) return show(result) || undefined
  const sent = request.body ? `sent ${show(request.body)} and got` : ''
  return joinWords(
    String(request.method),
    scene.url(String(request.url)),
    sent,
    response && String(response.statusCode),
    show(response?.body),
  )
}

function answerTo(scene: Scene, step: Step): string {
  const { method, url } = (isBranch(step.args[0]) ? step.args[0] : {}) as Record<string, string | undefined>
  return `step ${step.n} (${url ? joinWords('request', method, clip(url, 120)) : step.label}) got ${yielded(scene, step)}`
}

/** A command's own request was refused: loudly, or quietly under `failOnStatusCode: false`. */
export function refusedCommand(scene: Scene): Finding | undefined {
  const { message } = scene.error
  const [, command, url, status] =
    /^`cy\.(request|visit)\(\)` failed[^\n]*\s+(\S+)\s+The response we received[^\n]*\s+> (\d+)/.exec(message) ?? []
  const sideOf = (code: number) => (code >= 502 ? 'environment' : code >= 500 ? 'app' : 'test')
  const statusOf = ({ name, result }: Step) =>
    name === 'request' && isBranch(result) && 'status' in result ? Number(result.status) : 0
  const quiet = scene.steps.findLast((step) => statusOf(step) >= 400 && step.state === 'passed')
  if (url) {
    const [, sent = '', got = ''] = message.split(/\n-{20,}\n/)
    const bodyIn = (part: string) =>
      /^Body: ([^]*?)(?:\nRedirects: |\s*https:\/\/on\.cypress\.io|$(?![^]))/m.exec(part)?.[1]?.trim()
    const redirects = [...message.matchAll(/^\s*- (3\d\d: \S+)/gm)].map((match) => match[1])
    const line = joinWords(/^Method: (\w+)/m.exec(sent)?.[1] ?? 'GET', scene.url(url), status)
    return {
      category: 'request-failed',
      side: sideOf(Number(status)),
      score: 0.97,
      summary: joinWords(`cy.${command}:`, line, excerpt(scene, bodyIn(got) ?? '', 240)),
      key: line,
      evidence: [
        bodyIn(sent) && { text: `it sent ${clip(bodyIn(sent)!, 160)}` },
        redirects.length && { text: `after ${clip(redirects.join(', '), 200)}` },
        quiet && { text: `earlier, ${answerTo(scene, quiet)}`, step: quiet.n },
        /undefined|null/.test(url) && failingLine(scene.error),
      ],
    }
  }
  if (!quiet) return undefined
  return {
    category: 'request-failed',
    side: sideOf(statusOf(quiet)),
    score: scene.chain.includes(quiet) ? 0.85 : 0.65,
    summary: answerTo(scene, quiet),
    at: { step: quiet.n },
  }
}

export function failedHook({ error }: Pick<Scene, 'error'>): Finding | undefined {
  const rest = /^(?:before all|before each|after each)$/.test(error.hook ?? '')
    ? ', so the rest of its suite is skipped'
    : ''
  return error.hook
    ? { category: 'hook-failed', score: 0.3, certain: true, summary: `it failed in a "${error.hook}" hook${rest}` }
    : undefined
}
