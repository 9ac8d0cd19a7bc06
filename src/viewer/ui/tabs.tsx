import type { ComponentChildren } from 'preact'
import { useId, useState } from 'preact/hooks'
import { handleKey } from './hooks.ts'

interface Tab {
  name: string
  count?: number
  /** Such as `1 failed`. */
  errors?: string | false
  show(): ComponentChildren
}

/** `prefer` is shown until the reader picks one. */
export function Tabs({ label, tabs, prefer }: { label: string; tabs: (Tab | false | undefined)[]; prefer: string }) {
  const id = useId()
  const [picked, setPicked] = useState<string>()
  const all = tabs.filter((tab) => !!tab)
  const shown = all.find(({ name }) => name === (picked ?? prefer)) ?? all[0]!
  const move = (event: KeyboardEvent, by: number) => () => {
    const index = (all.indexOf(shown) + by + all.length) % all.length
    setPicked(all[index]!.name)
    ;((event.currentTarget as Element).children[index] as HTMLElement).focus()
  }
  // After a click the arrows should still change the step, so only a tab that the keyboard reached takes them.
  const onKeyDown = (event: KeyboardEvent) =>
    handleKey(event, { ArrowLeft: move(event, -1), ArrowRight: move(event, 1) })
  return (
    <section class="tabs" aria-label={label}>
      <div role="tablist" aria-label={label} onKeyDown={onKeyDown} onMouseDown={(event) => event.preventDefault()}>
        {all.map((tab) => (
          <button
            key={tab.name}
            role="tab"
            aria-selected={tab === shown}
            aria-controls={id}
            tabIndex={tab === shown ? 0 : -1}
            onClick={() => setPicked(tab.name)}
          >
            {tab.name}
            {!!tab.count && <span class="count">{tab.count}</span>}
            {!!tab.errors && <span class="count failed">{tab.errors}</span>}
          </button>
        ))}
      </div>
      <div id={id} key={shown.name} role="tabpanel" aria-label={shown.name} tabIndex={0}>
        {shown.show()}
      </div>
    </section>
  )
}
