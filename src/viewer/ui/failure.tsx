import type { TestError } from '../../trace/events.ts'
import { formatDuration } from '../../trace/text.ts'
import type { Case, Cause } from '../data.ts'
import { Facts, placeOf, Status, Title } from './parts.tsx'
import { currentRoute, linkTo } from './route.ts'

const CHANGES = { new: 'New', still: 'Still failing', fixed: 'Fixed' }

export const Change = ({ of: { change } }: { of: Case }) =>
  change && <span class={`tag ${change}`}>{CHANGES[change]}</span>

function History({ of: { history = [] } }: { of: Case }) {
  if (history.length < 2) return null
  const failures = history.filter(({ state }) => state === 'failed').length
  return (
    <span class="history" role="img" aria-label={`Failed in ${failures} of its last ${history.length} runs`}>
      {history.map(({ runId, state }) => (
        <i class={state} title={`${runId} ${state}`} />
      ))}
    </span>
  )
}

/** Cypress and the diagnoses put code between backticks. */
const Prose = ({ text }: { text: string }) => (
  <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
)

/** The likeliest first. With `link`, each fact leads to its step. */
function Causes({ causes = [], link }: { causes?: Cause[]; link?: (step: number) => string }) {
  return (
    <>
      {causes.map(({ side, confidence, summary, step, evidence }, index) => (
        <div class="cause">
          <span class="tag" title={`${confidence} confidence`}>
            {[index ? 'Also' : confidence === 'low' ? 'Possible cause' : 'Cause', side].filter(Boolean).join(' · ')}
          </span>
          <div>
            <Prose text={summary} /> {link && !!step && <a href={link(step)}>Go there</a>}
            {link &&
              evidence.map(({ text, step }) => (
                <p class="muted">
                  <Prose text={text} /> {!!step && <a href={link(step)}>Go there</a>}
                </p>
              ))}
          </div>
        </div>
      ))}
    </>
  )
}

const Message = ({ error: { name, hook, message } }: { error: TestError }) => (
  <p class="message">
    <strong>{hook ? `${name} in ${hook}` : name}</strong> {message}
  </p>
)

export function FailureCard({ of }: { of: Case }) {
  const error = of.attempts.findLast(({ error }) => error)?.error
  const place = error?.source ? `${error.source.file}:${error.source.line}` : placeOf(of)
  return (
    <article class="card">
      <h3>
        <Status of={of} />
        <a href={linkTo({ test: of.id })}>
          <Title of={of} />
        </a>
        <Change of={of} />
        <span class="grow" />
        <History of={of} />
        <span class="muted time">{formatDuration(of.durationMs)}</span>
      </h3>
      {error && <Message error={error} />}
      <Causes causes={of.causes} />
      <footer>
        <span class="grow muted mono">
          {of.failure} · {place}
        </span>
        {of.lastPass && <a href={linkTo({ test: of.id, compare: true })}>Compare with last pass</a>}
        <a href={linkTo({ test: of.id })}>{of.attempts.some(({ trace }) => trace) ? 'Open trace' : 'Details'}</a>
      </footer>
    </article>
  )
}

export function ErrorPanel({ error, causes }: { error: TestError; causes?: Cause[] }) {
  const { expected, actual, codeFrame, stack } = error
  const json = (value: unknown) => JSON.stringify(value, null, 2)
  return (
    <div class="padded">
      <Causes causes={causes} link={(step) => linkTo({ ...currentRoute(), step })} />
      <Message error={error} />
      <Facts
        rows={[
          ['Expected', expected !== undefined && <pre class="passed">{json(expected)}</pre>],
          ['Actual', actual !== undefined && <pre class="failed">{json(actual)}</pre>],
        ]}
      />
      {codeFrame && <pre class="block">{codeFrame}</pre>}
      {stack && (
        <details>
          <summary>Stack</summary>
          <pre class="block">{stack}</pre>
        </details>
      )}
    </div>
  )
}
