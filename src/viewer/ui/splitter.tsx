import { useState } from 'preact/hooks'
import { handleKey } from './hooks.ts'

/** Sizes in percent of the window. They last from test to test. */
const sizes = { steps: 24, panels: 34 }

/** Resizes the steps at the left, or the panels below, through the CSS variable of that name. */
export function Splitter({ name, label }: { name: keyof typeof sizes; label: string }) {
  const [size, setSize] = useState(sizes[name])
  const isUpright = name === 'steps'
  function resize(to: number) {
    setSize((sizes[name] = Math.min(75, Math.max(10, to))))
    document.documentElement.style.setProperty(`--${name}`, `${sizes[name]}${isUpright ? 'vw' : 'vh'}`)
  }
  const [less, more] = isUpright ? ['ArrowLeft', 'ArrowRight'] : ['ArrowDown', 'ArrowUp']
  return (
    <div
      class={`splitter for-${name}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isUpright ? 'vertical' : 'horizontal'}
      aria-valuenow={Math.round(size)}
      onKeyDown={(event) => handleKey(event, { [less!]: () => resize(size - 3), [more!]: () => resize(size + 3) })}
      onMouseDown={(event) => event.preventDefault()}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (currentTarget.hasPointerCapture(pointerId))
          resize(100 * (isUpright ? clientX / innerWidth : 1 - clientY / innerHeight))
      }}
    />
  )
}
