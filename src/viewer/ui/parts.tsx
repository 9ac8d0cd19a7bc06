// Small pieces that every screen uses.
import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Case } from '../data.ts'
import { attempt } from '../page/native.ts'

const ICONS = {
  passed: 'M3.5 8.5l3 3 6-7',
  failed: 'M4 4l8 8M12 4l-8 8',
  flaky: 'M1.5 8h3l2-4.5 3 9 2-4.5h3',
  skipped: 'M4 8h8',
  open: 'M3.5 8h.01M8 8h.01M12.5 8h.01',
  back: 'M10 3L5 8l5 5',
  next: 'M6 3l5 5-5 5',
  search: 'M7 12A5 5 0 107 2a5 5 0 000 10zM11 11l3 3',
  theme: 'M13.5 9.5A6 6 0 016.5 2.5a6 6 0 107 7z',
  compare: 'M2 3h12v10H2zM8 3v10',
  warn: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01',
  logo: 'M8 13A5 5 0 108 3a5 5 0 000 10zM8 1v4M8 11v4M1 8h4M11 8h4',
}

export function Icon({ name, label }: { name: keyof typeof ICONS; label?: string }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" role="img" aria-label={label} aria-hidden={!label}>
      <path d={ICONS[name]} />
    </svg>
  )
}

export const statusOf = ({ state, flaky }: Case) => (flaky ? 'flaky' : state === 'pending' ? 'skipped' : state)
export const Status = ({ of }: { of: Case }) => <Icon name={statusOf(of)} label={statusOf(of)} />

export const Title = ({ of: { title } }: { of: Case }) => (
  <span class="title">
    <span class="muted">{title.slice(0, -1).map((suite) => `${suite} › `)}</span>
    {title.at(-1)}
  </span>
)

export const placeOf = ({ spec, line }: Case) => (spec && line ? `${spec}:${line}` : spec)

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>

export const Notice = ({ children }: { children: ComponentChildren }) => (
  <p class="notice">
    <Icon name="warn" />
    <span>{children}</span>
  </p>
)

/** Names and values. A row without a value is left out. */
export const Facts = ({ rows }: { rows: [string, ComponentChildren][] }) => (
  <dl class="facts">{rows.map(([name, value]) => (value || value === 0) && [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
)

export function Copy({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false)
  const copy = () => navigator.clipboard?.writeText(text).then(() => setCopied(true))
  return (
    <button class="button" onClick={copy} onBlur={() => setCopied(false)}>
      {copied ? 'Copied' : label}
    </button>
  )
}

const THEME = 'cyscope-theme'
// Storage is refused where a CI server shows the file in a sandbox.
document.documentElement.dataset.theme = attempt(() => localStorage.getItem(THEME)) ?? ''

export function ThemeButton() {
  function toggle() {
    const { dataset } = document.documentElement
    const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
    const theme = (dataset.theme = isDark ? 'light' : 'dark')
    attempt(() => localStorage.setItem(THEME, theme))
  }
  return (
    <button class="button plain" onClick={toggle} aria-label="Switch between light and dark" title="Light or dark">
      <Icon name="theme" />
    </button>
  )
}

export const formatDate = (t: number) =>
  new Date(t).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })

export const formatBytes = (bytes: number) =>
  bytes < 1000 ? `${bytes} B` : bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
