import { eventsOf } from '../../store/timeline/steps.ts'
import type { TraceEvent } from '../../trace/events.ts'
import { ANY, argumentsOf, joined, js, TypeOnly, type Code } from './code.ts'
import { scenesSince, type Scene, type Stage, type Translators } from './scene.ts'
import type { Done } from './take.ts'
import { steadyParts } from './varying.ts'

export const WATCH_ERRORS = js`/** Collects what the app throws, and what it logs as an error. */
function watchErrors() {
  const errors${new TypeOnly(': string[]')} = [];
  cy.on('uncaught:exception', (error) => void errors.push(error.message));
  cy.on('window:before:load', (win) => {
    const log = win.console.error;
    win.console.error = (...args) => {
      errors.push(args.map((arg) => arg?.message ?? (typeof arg === 'object' ? '[object]' : String(arg))).join(' '));
      log(...args);
    };
  });
  return errors;
}`

export const NO_FAILED_REQUEST = js`/** An assertion on intercepted calls. Those with one of \`known\` in their URL may fail. */
const noFailedRequest = (...known${new TypeOnly(': string[]')}) => (calls${ANY}) => {
  const failed = calls
    .filter((call${ANY}) => call.error || call.response?.statusCode >= 400)
    .map((call${ANY}) => [call.request.method, call.request.url, call.response?.statusCode].join(' '))
    .filter((line${new TypeOnly(': string')}) => ![...known, '/favicon.ico'].some((part) => line.includes(part)));
  expect(failed.join(), 'failed requests').to.equal('');
};`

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
  stage.helpers.add('errors')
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
    stage.helpers.add('requests')
    scenes[0]!.setup.push({ step, variants: [js`cy.intercept('**').as(${alias});`] })
    const known = scenes
      .flatMap(({ requests }) => requests)
      .filter(
        ({ failed, method, url, status, error }) =>
          failed && (!step.failed || stage.isIgnored('network', `${method} ${url} ${error ?? status}`)),
      )
      .map(({ url }) => steadyParts(new URL(url).pathname)[0]!)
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
