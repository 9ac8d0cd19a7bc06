import { useEffect, useState } from 'preact/hooks'

/** What the address after `#` says, such as `test=t3&step=5`. */
export interface Route {
  test?: string
  attempt?: number
  step?: number
  compare?: boolean
}

/** Browsers ignore a page that rewrites its address too often, as a held arrow key would. */
const SETTLE_MS = 120

export function linkTo({ test, attempt, step, compare }: Route): string {
  const parts = Object.entries({ test, attempt, step, compare: compare ? 1 : undefined })
  return `#${new URLSearchParams(parts.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])))}`
}

export function currentRoute(): Route {
  const params = new URLSearchParams(location.hash.slice(1))
  const number = (name: string) => (/^\d+$/.test(params.get(name) ?? '') ? Number(params.get(name)) : undefined)
  const test = params.get('test') ?? undefined
  return { test, attempt: number('attempt'), step: number('step'), compare: params.has('compare') }
}

/** Links add to the browser's history. The function changes the route in place. */
export function useRoute(): [Route, (change: Route) => void] {
  const [route, setRoute] = useState(currentRoute)
  useEffect(() => {
    const follow = () => setRoute(currentRoute())
    addEventListener('hashchange', follow)
    return () => removeEventListener('hashchange', follow)
  }, [])
  useEffect(() => {
    const from = location.hash
    const timer = setTimeout(() => {
      if (route.test && location.hash === from) history.replaceState(null, '', linkTo(route))
    }, SETTLE_MS)
    return () => clearTimeout(timer)
  }, [route])
  return [route, (change) => setRoute((old) => ({ ...old, ...change }))]
}
