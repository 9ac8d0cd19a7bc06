import type { Exploration } from '../../trace/run.ts'
import { Copy, Icon } from './parts.tsx'
import { linkTo } from './route.ts'
import { Section } from './section.tsx'

function Finding({ finding, session }: { finding: Exploration['findings'][number]; session: string }) {
  const { kind, title, route, detail, flow, step, status } = finding
  return (
    <article class="card">
      <h3>
        <Icon name="failed" />
        <span class="title">{title}</span>
        {status && <span class={`tag ${status}`}>{status === 'new' ? 'New' : 'Known'}</span>}
        <span class="grow" />
        <span class="tag">{kind}</span>
      </h3>
      {detail && <p class="message">{detail}</p>}
      <div class="flow">
        <pre class="grow">{flow}</pre>
        <Copy text={flow} label="Copy steps" />
      </div>
      <footer>
        <span class="grow muted mono">on {route}</span>
        {step !== undefined && <a href={linkTo({ test: session, step })}>Open at step {step}</a>}
      </footer>
    </article>
  )
}

const RouteRow = ({ route: { path, visited, controls, tried } }: { route: Exploration['routes'][number] }) => (
  <div class="row">
    <Icon name={visited ? 'passed' : 'skipped'} />
    <span class="grow mono">{path}</span>
    <span class="muted">
      {!visited ? 'not visited' : controls ? `${tried} of ${controls} controls tried` : 'no controls'}
    </span>
    <span class="meter small" aria-hidden="true">
      <span class="passed" style={{ width: `${visited ? (controls ? (100 * tried) / controls : 100) : 0}%` }} />
    </span>
  </div>
)

/** `session` is the id of the case that holds its trace. */
export function ExplorationView({ exploration, session }: { exploration: Exploration; session: string }) {
  const { findings, fixed = [], routes } = exploration
  const fresh = findings.filter(({ status }) => status === 'new').length
  return (
    <>
      <Section
        title="Findings"
        remark={fresh > 0 && `${fresh} new since the last run`}
        items={findings}
        show={(finding) => <Finding finding={finding} session={session} />}
      />
      <Section
        title="Fixed"
        boxed
        items={fixed}
        show={(title) => (
          <div class="row">
            <Icon name="passed" /> {title}
          </div>
        )}
      />
      <Section
        title="Routes"
        remark={`${routes.filter(({ visited }) => visited).length} visited`}
        boxed
        items={routes}
        show={(route) => <RouteRow route={route} />}
      />
      <p>
        <a href={linkTo({ test: session })}>Open the whole trace</a>
      </p>
    </>
  )
}
