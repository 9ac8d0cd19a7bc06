import type { Control, Form } from '../../source/page/controls.ts'
import { PageReader, type Page } from '../../source/page/page-reader.ts'
import { skippedIn } from '../../source/scan.ts'
import { joinWords, plural } from '../../trace/text.ts'
import { gapsOf, noMatch, scanFor } from './scanned.ts'
import { paged, redacted, type Action } from './shared.ts'

export const controlLabel = ({ selector, name, label }: Control) =>
  joinWords(selector ?? name, label && JSON.stringify(label))

const formRows = ({ file, line, selector, method, action, fields, buttons }: Form) => [
  joinWords('  form', selector, method, action, `${file}:${line}`),
  ...fields.map((field) =>
    joinWords('    field', controlLabel(field), field.type && `type=${field.type}`, field.rules?.join(', ')),
  ),
  ...buttons.map((button) => joinWords('    button', controlLabel(button))),
]

function pageRows({ forms, controls, apiCalls }: Page): string[] {
  const inForms = new Set(forms.flatMap(({ buttons }) => buttons))
  const loose = (kind: Control['kind']) => controls.filter((control) => control.kind === kind && !inForms.has(control))
  const lists = Object.entries({
    buttons: loose('button').map(controlLabel),
    dialogs: loose('dialog').map(controlLabel),
    links: loose('link').map((link) => joinWords(controlLabel(link), link.type)),
    'test ids': loose('other').map(controlLabel),
    calls: apiCalls.map(({ method, url }) => `${method} ${url}`),
  }).filter(([, items]) => items.length > 0)
  return [...forms.flatMap(formRows), ...lists.map(([name, items]) => `  ${name} ${[...new Set(items)].join(' · ')}`)]
}

const forms: Action = async (args, context) => {
  const scan = await scanFor(args, context)
  const exact = scan.chosen.filter(({ path, pattern }) => args.target === path || args.target === pattern)
  const chosen = exact.length > 0 ? exact : scan.chosen
  const reader = new PageReader(scan.tree)
  const pages = chosen
    .filter(({ kind }) => kind === 'page')
    .map((route) => ({ path: route.path, file: route.file, ...reader.read(route) }))
  const json = { routes: pages, skipped: skippedIn(scan.tree) }
  if (chosen.length === 0) return { parts: [noMatch(scan.routes), ...gapsOf(scan)], json }
  const withForms = pages.filter((page) => page.forms.length > 0)
  const rows = (args.target ? pages : withForms).flatMap((page) => [
    `${page.path} ${page.file}`,
    ...(args.target ? pageRows(page) : page.forms.flatMap(formRows)),
  ])
  const parts = [
    `${withForms.length} of ${plural(pages.length, 'page')} with a form`,
    ...paged(rows, String, args),
    ...gapsOf({ ...scan, unresolved: [] }),
    args.target
      ? 'more   source read FILE'
      : 'more   source forms ROUTE adds its buttons, dialogs, test ids and API calls',
  ]
  return redacted({ parts, json }, context)
}
export default forms
