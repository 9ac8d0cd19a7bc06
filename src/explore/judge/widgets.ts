import { without } from '../../trace/multiset.ts'
import { usable, type Attempt } from '../move.ts'
import type { Control, View } from '../page/api.ts'
import { routeOf } from '../urls.ts'
import { PAGE_NUMBER } from '../values.ts'
import { hasApplyButton } from './fields.ts'
import { addedLines, hasLoaded, step, type Symptom } from './symptom.ts'

const ROWS = "[...document.querySelectorAll('tbody tr,[role=row]')].map((row) => row.innerText).join()"

/** A click, with the page before and after it. */
interface Use {
  attempt: Attempt
  control: Control
  before: View
  view: View
}
type Fault = Omit<Symptom, 'signature'>

const pagerOf = ({ lines }: View) => PAGE_NUMBER.exec(lines.join('\n'))

/** The usual repair disables the button, which fails a `click` step and leaves this one without effect. */
function clickIfEnabled({ name, key }: Control) {
  const isNamed = `[each.ariaLabel, each.innerText, each.title].some((text) => text?.trim() === ${JSON.stringify(name)})`
  const index = Number(key.split(' ').at(-1)) - 1
  const buttons = "[...document.querySelectorAll('button,a,[role=button]')]"
  return step('eval', `${buttons}.filter((each) => ${isNamed})[${index}]?.click()`)
}

/** Nothing on the page changed but its page number, if that. */
function keepsRows({ before, view }: Use): boolean {
  const rest = ({ lines }: View) => lines.map((line) => line.replace(PAGE_NUMBER, '')).join('\n')
  return view.rows.length > 0 && rest(view) === rest(before) && !view.signals.includes('drew')
}

function pagerFault(use: Use): Fault | undefined {
  const [was, now] = [pagerOf(use.before), pagerOf(use.view)]
  if (use.control.kind !== 'button' || !was || !now || was[1] === now[1]) return
  const isOutside = ([, page, pages]: RegExpExecArray) => +pages! > 0 && (+page! < 1 || +page! > +pages!)
  if (isOutside(was)) return
  if (isOutside(now))
    return {
      kind: 'bad-text',
      evidence: `it goes on to ${JSON.stringify(now[0])}`,
      click: clickIfEnabled(use.control),
      checks: [step('expect no-text', now[0])],
    }
  if (!keepsRows(use)) return
  return {
    kind: 'dead-control',
    evidence: `the page says ${JSON.stringify(now[0])}, and shows the rows of page ${was[1]}`,
    setup: [step('eval', `window.rowsBefore = ${ROWS}, true`)],
    checks: [step('expect eval', `window.rowsBefore !== ${ROWS}`)],
  }
}

/** A dropdown that starts with "All" is a filter, so no row may show another of its options. */
function filterFault(use: Use): Fault | undefined {
  const { field } = use.control
  const chosen = usable(use.view, use.control)?.field?.value
  if (!field?.allOption || !chosen || chosen === field.value || chosen === field.allOption) return
  if (!keepsRows(use) || hasApplyButton(use.before, use.control)) return
  const others = without(field.options!, [chosen, field.allOption])
  const stray = use.view.rows
    .filter((cells) => !cells.includes(chosen))
    .flat()
    .find((cell) => others.includes(cell))
  if (!stray) return
  const cells = "[...document.querySelectorAll('tbody td,[role=cell],[role=gridcell]')]"
  return {
    kind: 'dead-control',
    evidence: `the table stays as it was, with rows of ${JSON.stringify(stray)}`,
    checks: [step('expect eval', `!${cells}.some((cell) => cell.innerText.trim() === ${JSON.stringify(stray)})`)],
  }
}

function counterFault({ control, before, view }: Use): Fault | undefined {
  const [was, now] = [usable(before, control)?.lowers, usable(view, control, true)?.lowers]
  if (was === undefined || now === undefined || now >= Math.min(was, 0)) return
  const shown = "[...document.querySelectorAll('body *')].map((each) => String(each.value ?? each.innerText).trim())"
  return {
    kind: 'accepts-invalid',
    evidence: `it takes the count down to ${now}`,
    click: clickIfEnabled(control),
    checks: [step('expect eval', `!${shown}.includes('${now}')`)],
  }
}

function panelFault({ attempt, control, before, view }: Use): Fault | undefined {
  const panel = usable(view, control)?.hiddenPanel
  if (!panel || usable(before, control)?.hiddenPanel || addedLines(attempt).length > 0) return
  return {
    kind: 'dead-control',
    evidence: `it is marked as expanded, and its panel #${panel} stays hidden`,
    checks: [step('expect visible', `[id=${JSON.stringify(panel)}]`)],
  }
}

/** A pager, filter, counter or accordion that answers, but not as its own labels say. */
export function widgetSymptom(attempt: Attempt): Symptom | undefined {
  const { move, before, views } = attempt
  if (!move.control || !before || hasLoaded(attempt) || routeOf(views.at(-1)!.url) !== routeOf(before.url)) return
  const use = { attempt, control: usable(before, move.control) ?? move.control, before, view: views.at(-1)! }
  const fault = pagerFault(use) ?? filterFault(use) ?? counterFault(use) ?? panelFault(use)
  return (
    fault && { ...fault, signature: `${fault.kind} ${routeOf(before.url)} ${move.control.family}`, needsProof: true }
  )
}
