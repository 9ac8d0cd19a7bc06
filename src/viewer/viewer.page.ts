import { h, render } from 'preact'
import type { Report } from './data.ts'
import { summary } from './payloads.ts'
import base from './styles/base.css'
import overview from './styles/overview.css'
import panels from './styles/panels.css'
import trace from './styles/trace.css'
import { App } from './ui/app.tsx'
import { linkTo } from './ui/route.ts'

document.head.append(Object.assign(document.createElement('style'), { textContent: base + overview + trace + panels }))
const report = summary<Report>()
if (report.start && !location.href.includes('#')) location.replace(linkTo({ test: report.start }))
const root = document.getElementById('root')!
root.replaceChildren()
render(h(App, { report }), root)
