import type { RefObject } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'

export interface Loading<T> {
  value?: T
  error?: string
  done: boolean
}

/** What `load` gives for a key. */
export function useLoaded<T>(key: string | undefined, load: (key: string) => Promise<T | undefined>): Loading<T> {
  const [result, setResult] = useState<{ key?: string; value?: T; error?: string }>({})
  useLayoutEffect(() => {
    let wanted = true
    if (key)
      load(key).then(
        (value) => wanted && setResult({ key, value }),
        (error) => wanted && setResult({ key, error: String(error) }),
      )
    return () => void (wanted = false)
  }, [key])
  return result.key === key ? { ...result, done: true } : { done: !key }
}

export function useSize(ref: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 })
  useLayoutEffect(() => {
    const element = ref.current!
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight })
    const observer = new ResizeObserver(measure)
    observer.observe(element)
    measure()
    return () => observer.disconnect()
  }, [])
  return size
}

/** Shortcuts by `KeyboardEvent.key`, wherever the focus is, unless a field or a widget used the key. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions)
  latest.current = actions
  useLayoutEffect(() => {
    const act = (event: KeyboardEvent) => {
      const inField = (event.target as Element).matches?.('input:not([type=range], [type=checkbox])')
      if (!inField) handleKey(event, latest.current)
    }
    addEventListener('keydown', act)
    return () => removeEventListener('keydown', act)
  }, [])
}

export function handleKey(event: KeyboardEvent, actions: Record<string, (() => void) | undefined>): void {
  const action = actions[event.key]
  if (!action || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return
  event.preventDefault()
  action()
}

export function useTitle(title: string | undefined): void {
  useEffect(() => void (title && (document.title = title)), [title])
}
