import { useErrorBoundary } from 'preact/hooks'
import type { Report } from '../data.ts'
import { CaseView } from './case-view.tsx'
import { Overview } from './overview.tsx'
import { Notice } from './parts.tsx'
import { useRoute } from './route.ts'

export function App({ report }: { report: Report }) {
  const [route, go] = useRoute()
  const [error, retry] = useErrorBoundary()
  const { run, cases } = report
  // A live session has one trace and nothing to choose from.
  const isAlone = run.kind === 'live' && !run.exploration
  const shown = isAlone ? cases[0] : route.test && cases.find(({ id, failure }) => [id, failure].includes(route.test))
  if (error) {
    return (
      <Notice>
        This part of the report cannot be shown ({String(error)}).{' '}
        <a href="#" onClick={() => setTimeout(retry, 50)}>
          Back to the start
        </a>
      </Notice>
    )
  }
  // The overview stays, so that its filter and its scroll position do.
  return (
    <>
      {!isAlone && <Overview report={report} hidden={!!shown} unknown={shown ? undefined : route.test} />}
      {shown && (
        <CaseView
          key={shown.id}
          report={report}
          shown={shown}
          isAlone={isAlone}
          route={route}
          go={(change) => go({ test: route.test ?? shown.id, ...change })}
        />
      )}
    </>
  )
}
