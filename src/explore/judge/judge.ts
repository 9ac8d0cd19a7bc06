import type { Attempt } from '../move.ts'
import { pathOf, routeOf } from '../urls.ts'
import { isLoading } from '../watcher.ts'
import { errorSymptoms } from './errors.ts'
import { fieldSymptoms } from './fields.ts'
import { validationSymptom } from './forms.ts'
import { lossSymptom } from './losses.ts'
import { isRoutine, refusalsIn, requestSymptoms } from './requests.ts'
import { screenSymptoms } from './screen.ts'
import { pageRequest, step, wasHeld, type Kind, type Setting, type Symptom } from './symptom.ts'
import { widgetSymptom } from './widgets.ts'

/** What follows from a fault of each kind, and so is told with it and not as a fault of its own. */
const FOLLOWS: Partial<Record<Kind, Kind[]>> = {
  'failed-request': [
    'console-error',
    'rejection',
    'endless-spinner',
    'blank-page',
    'error-page',
    'rejects-valid',
    'lost-change',
  ],
  'hanging-request': ['endless-spinner', 'blank-page'],
  'broken-resource': ['console-error', 'endless-spinner', 'blank-page'],
  exception: ['console-error', 'endless-spinner', 'blank-page', 'error-page'],
  rejection: ['endless-spinner', 'blank-page', 'error-page'],
  'console-error': ['error-page'],
}

function failureSymptoms({ failure = '', move, activity, before }: Attempt, { origin }: Setting): Symptom[] {
  const url = move.open ?? move.control.href ?? before?.url ?? ''
  const checks = [step('verify')]
  const pending = activity.requests.find((request) => isLoading(request, origin))
  if (pending || failure.startsWith('the page did not load')) {
    const path = pathOf(pending?.url ?? url)
    return [
      {
        kind: 'hanging-request',
        signature: `GET ${path} hangs`,
        evidence: `${path} did not load${failure && `: ${failure}`}`,
        checks,
      },
    ]
  }
  if (!/^the page (?:did not respond|crashed)/.test(failure)) return []
  return [{ kind: 'frozen-page', signature: `frozen ${routeOf(url)} ${move.control?.key}`, evidence: failure, checks }]
}

/** A control that did its work without an error, and did it wrong. */
function behaviourSymptoms(attempt: Attempt, setting: Setting): Symptom[] {
  if (attempt.failure || attempt.views.length === 0 || wasHeld(attempt)) return []
  const symptom = validationSymptom(attempt, setting) ?? lossSymptom(attempt) ?? widgetSymptom(attempt)
  return symptom ? [symptom] : []
}

export const isLoop = ({ held }: Attempt) => held.some(({ why }) => why === 'loop')

function loopSymptom({ activity }: Attempt): Symptom {
  const paths = [...new Set(activity.requests.flatMap(({ kind, url }) => (kind === 'document' ? routeOf(url) : [])))]
  const stays = 'performance.now() > 1500'
  return {
    kind: 'redirect-loop',
    signature: `loop ${paths.toSorted()}`,
    evidence: `the page keeps loading ${paths.join(' and ')}`,
    checks: [step('expect eval', stays)],
  }
}

/** The faults that a move brought to light, each cause once. */
export function judge(attempt: Attempt, setting: Setting): Symptom[] {
  if (isLoop(attempt)) return [loopSymptom(attempt)]
  const fromRequests = requestSymptoms(attempt, setting)
  const failedPage = pageRequest(attempt)
  // The server's error page is not the app, so nothing else on it counts.
  if (failedPage?.failed)
    return fromRequests.filter(
      ({ evidence, kind }) => kind === 'redirect-loop' || evidence.includes(pathOf(failedPage.url).slice(0, 90)),
    )
  const wasRefused = refusalsIn(attempt, setting).some((request) => !isRoutine(request))
  const all = [
    ...failureSymptoms(attempt, setting),
    ...fromRequests,
    ...errorSymptoms(attempt, setting),
    ...screenSymptoms(attempt, wasRefused),
    ...behaviourSymptoms(attempt, setting),
    ...fieldSymptoms(attempt, setting),
  ]
  const causes: Symptom[] = []
  for (const symptom of all) {
    if (causes.some(({ signature }) => signature === symptom.signature)) continue
    const cause = causes.find(({ kind, needsProof }) => !needsProof && FOLLOWS[kind]?.includes(symptom.kind))
    if (cause) (cause.also ??= []).push(symptom.evidence)
    else causes.push(symptom)
  }
  return causes
}
