import type { ComponentChildren } from 'preact'
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { handleKey, useSize } from './hooks.ts'

const ROW_HEIGHT = 28
const SPARE_ROWS = 6

interface Props<T> {
  label: string
  items: T[]
  /** The index of the selected item, or -1. */
  selected: number
  /** The index to keep in view. Default: the selected. */
  follow?: number
  onSelect(index: number): void
  classOf(item: T): string
  show(item: T): ComponentChildren
}

/** Draws only the rows in view, so that 50,000 cost no more than 50. */
export function List<T>({ label, items, selected, follow = selected, onSelect, classOf, show }: Props<T>) {
  const id = useId()
  const box = useRef<HTMLDivElement>(null)
  const { height } = useSize(box)
  const [top, setTop] = useState(0)
  useLayoutEffect(() => {
    if (follow < 0 || !height) return
    const element = box.current!
    const margin = Math.min(ROW_HEIGHT, (height - ROW_HEIGHT) / 2)
    const [least, most] = [(follow + 1) * ROW_HEIGHT - height + margin, follow * ROW_HEIGHT - margin]
    element.scrollTop = Math.max(least, Math.min(most, element.scrollTop))
    setTop(element.scrollTop)
  }, [follow, height, items])
  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS)
  const rows = items.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS)
  const move = (to: number) => () => onSelect(Math.max(0, Math.min(items.length - 1, to)))
  return (
    <div
      class="list"
      ref={box}
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={selected < 0 ? undefined : `${id}-${selected}`}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      onKeyDown={(event) => handleKey(event, { ArrowUp: move(selected - 1), ArrowDown: move(selected + 1) })}
    >
      <div style={{ height: `${items.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {rows.map((item, offset) => (
          <div
            key={first + offset}
            id={`${id}-${first + offset}`}
            role="option"
            class={`item ${classOf(item)}`}
            aria-selected={first + offset === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={items.length}
            onClick={() => onSelect(first + offset)}
          >
            {show(item)}
          </div>
        ))}
      </div>
    </div>
  )
}
