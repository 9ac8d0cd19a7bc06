import { useRef, useState } from 'preact/hooks'
import { formatDuration } from '../../trace/text.ts'
import type { Case } from '../data.ts'
import { Change } from './failure.tsx'
import { useKeys } from './hooks.ts'
import { Empty, Icon, Status, statusOf, Title } from './parts.tsx'
import { linkTo } from './route.ts'
import { Paged } from './section.tsx'

const FILTERS = ['all', 'failed', 'flaky', 'passed', 'skipped']

export const TestRow = ({ of }: { of: Case }) => (
  <a class="row" href={linkTo({ test: of.id })}>
    <Status of={of} />
    <Title of={of} />
    <Change of={of} />
    <span class="grow" />
    <span class="muted time">{of.attempts.length > 0 && formatDuration(of.durationMs)}</span>
  </a>
)

export function TestList({ cases }: { cases: Case[] }) {
  const [query, setQuery] = useState('')
  const [filter, setFilter] = useState('all')
  const field = useRef<HTMLInputElement>(null)
  useKeys({ '/': () => field.current?.focus() })
  const words = query.toLowerCase().split(/\s+/)
  const found = cases.filter(({ id, failure = '', spec, title }) => {
    const text = [id, failure, spec, ...title].join(' ').toLowerCase()
    return words.every((word) => text.includes(word))
  })
  const having = (status: string) => found.filter((each) => status === 'all' || statusOf(each) === status)
  const shown = having(filter)
  return (
    <section aria-label="All tests">
      <div class="toolbar">
        <h2 class="grow">All tests</h2>
        <label class="search">
          <Icon name="search" />
          <input
            ref={field}
            type="search"
            aria-label="Filter tests"
            placeholder="Filter by title or spec"
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        </label>
        <div class="segments" role="group" aria-label="Show">
          {FILTERS.map((status) => (
            <button aria-pressed={filter === status} onClick={() => setFilter(status)}>
              {status} <span class="muted">{having(status).length}</span>
            </button>
          ))}
        </div>
      </div>
      <div class="box">
        <Paged
          items={shown}
          size={200}
          show={(each, index) => [
            each.spec !== shown[index - 1]?.spec && <h3 class="row mono">{each.spec}</h3>,
            <TestRow of={each} />,
          ]}
        />
        {!shown.length && <Empty>No test matches.</Empty>}
      </div>
    </section>
  )
}
