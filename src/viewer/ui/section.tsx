import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'

interface Props<T> {
  items: T[]
  show(item: T, index: number): ComponentChildren
}

/** The first items of a list, and a button for more. */
export function Paged<T>({ items, show, size }: Props<T> & { size: number }) {
  const [limit, setLimit] = useState(size)
  return (
    <>
      {items.slice(0, limit).map(show)}
      {items.length > limit && (
        <button class="button more" onClick={() => setLimit(limit * 3)}>
          Show more ({items.length - limit} left)
        </button>
      )}
    </>
  )
}

/** Nothing when there are no items. `boxed` is for rows, where cards have boxes of their own. */
export function Section<T>(props: Props<T> & { title: string; remark?: string | false; boxed?: boolean }) {
  const { title, remark, boxed, items, show } = props
  if (!items.length) return null
  return (
    <section aria-label={title}>
      <h2>
        {title} <span class="count">{items.length}</span> <small>{remark}</small>
      </h2>
      <div class={boxed ? 'box' : 'cards'}>
        <Paged items={items} show={show} size={boxed ? 100 : 20} />
      </div>
    </section>
  )
}
