import type { NetRequest } from '../../store/timeline/requests.ts'
import { eventsOf } from '../../store/timeline/steps.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { argumentsOf, joined, js, TypeOnly, type Code } from './code.ts'
import { scenesSince, type Scene, type Stage, type Translators } from './scene.ts'
import type { Done } from './take.ts'
import { steadyParts } from './varying.ts'

type Raised = TraceEvent<'exception' | 'console'>

/** The longest part of an error's first line that will be the same next time. */
export function gistOf(event: Raised): string {
  const line = (event.type === 'exception' ? event.message : event.text).split('\n')[0]!
  const parts = steadyParts(line.replace(/^(?:Uncaught )?(?:\(in promise\) )?(?:\w*Error: )?/, '').slice(0, 100))
  return parts.sort((a, b) => b.length - a.length)[0]!.trim()
}

export const exceptionsOf = (events: TraceEvent[]) => eventsOf(events, 'exception').filter(({ from }) => !from)

const isWithin = (scenes: Scene[]) => (event: { t: number }) =>
  event.t >= scenes[0]!.from && event.t <= scenes.at(-1)!.to

function expectNoErrors(step: Done, stage: Stage): Code {
  const scenes = scenesSince(step, stage)
  const isFirst = stage.scenes.find(({ action }) => action)?.from === scenes[0]!.from
  stage.helpers.add('watchErrors')
  if (step.failed && exceptionsOf(stage.events).some(({ rejection, message }) => rejection && message.includes('JSON')))
    stage.helpers.add('revealJsonErrors')
  if (!isFirst) scenes[0]!.setup.push({ step, variants: [js`cy.then(() => void errors.splice(0));`] })
  // The check passed in spite of these, so the project's settings ignore them.
  const logged = eventsOf(stage.events, 'console').filter(({ level }) => level === 'error')
  const known = step.failed ? [] : [...exceptionsOf(stage.events), ...logged].filter(isWithin(scenes)).map(gistOf)
  const tests = [...new Set(known)]
    .filter(Boolean)
    .map((gist) => js`.invoke('filter', (text${new TypeOnly(': string')}) => !text.includes(${gist}))`)
  return js`${tests.reduce((chain, test) => js`${chain}${test}`, js`cy.wrap(errors)`)}.invoke('join').should('eq', '');`
}

export const faultTranslators: Translators = {
  'expect no-errors': expectNoErrors,
  verify(step, stage) {
    const scenes = scenesSince(step, stage)
    const alias = stage.alias('requests')
    stage.helpers.add('noFailedRequest')
    scenes[0]!.setup.push({ step, variants: [js`cy.intercept('**').as(${alias});`] })
    const failed = scenes.flatMap(({ requests }) => requests).filter((request) => request.failed)
    const pathOf = ({ url }: NetRequest) => steadyParts(new URL(url).pathname)[0]!
    // Beside the request that a finding names, others may fail by design, as one does before a login.
    const named = failed.filter((request) => stage.fault?.includes(`${request.method} ${pathOf(request)}`))
    const isKnown = (request: NetRequest) =>
      !step.failed ||
      (named.length > 0 && !named.some((each) => each.url.includes(pathOf(request)))) ||
      stage.isIgnored('network', `${request.method} ${request.url} ${request.error ?? request.status}`)
    const known = failed.filter(isKnown).map(pathOf)
    const failure = eventsOf(stage.events, 'failure').find((each) => each.step === step.n)
    const isBlank = failure?.error.message.startsWith('the page is blank')
    return joined(
      [
        js`cy.get(${`@${alias}.all`}).should(noFailedRequest(${argumentsOf(...new Set(known))}));`,
        expectNoErrors(step, stage),
        ...(isBlank ? [js`cy.get('body').invoke('prop', 'innerText').should('match', ${/\S/});`] : []),
      ],
      '\n',
    )
  },
}
