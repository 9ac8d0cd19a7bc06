import type { Activity, Step } from '../steps/step.ts'
import type { Held } from './guard.ts'
import type { Control, View } from './page/api.ts'
import type { Wrong } from './values.ts'

/** A value, and the environment variable that stands for it in a flow. */
export interface Secret {
  value: string
  variable: string
}

export interface Credentials {
  user?: Secret
  password?: Secret
  /** The caller's own steps, for a login that is more than one form. */
  steps?: Step[]
}

/** One thing that a person does: open a URL, use a control, or fill in a form and send it. */
export type Move =
  | {
      open: string
      /** Not linked from the app, but read from its source: it may well not be there. */
      guessed?: boolean
      /** Goes on to the end of the page, where more may load. */
      scrolls?: boolean
      control?: never
    }
  | {
      control: Control
      /** For a select, the option. */
      value?: string
      wrong?: Wrong
      /** Says yes to the `confirm` or `prompt` that the control opens. For a prompt, it holds the answer. */
      accepts?: string[]
      /** Types anew into every field of the page first. */
      fillsAll?: boolean
      credentials?: Credentials
      open?: never
    }

export type ControlMove = Move & { control: Control }

/** A move and all that came of it. */
export interface Attempt {
  move: Move
  /** The steps that repeat it. */
  steps: Step[]
  /** Its last step's number in the trace. */
  step?: number
  failure?: string
  before?: View
  /** The page before its form was first sent. */
  untouched?: View
  /** When it had settled, then after each round of timers. Empty when no page is left to look at. */
  views: View[]
  activity: Activity
  /** The part of it that came before the last step, while fields were filled. */
  filled?: Activity
  held: Held[]
  popups: string[]
  /** The fields that were sent, with their values. */
  sent: { control: Control; value: string }[]
  /** How long after the move its last timer would have run. Zero when none was run early. */
  hurriedMs: number
  /** The errors and requests from before any timer was run early. */
  prompt: Activity
  /** How long a spinner or an open request was waited for in vain. */
  waitedMs: number
  durationMs: number
}

export const fieldsOf = (control: Control, view: View | undefined) =>
  view?.controls.filter(({ key, disabled }) => !disabled && control.form?.fields.includes(key)) ?? []

/** The control on the page now, if it can be used. A form's button may be disabled until the form is filled. */
export function usable(view: View | undefined, { key, kind, href }: Control, evenCovered = false): Control | undefined {
  const fits = (each: Control) => (evenCovered || !each.covered) && (!each.disabled || !!each.form)
  const same = view?.controls.find((each) => each.key === key && fits(each))
  return same ?? (kind === 'link' ? view?.controls.find((each) => each.href === href && fits(each)) : undefined)
}

/** A form of several steps keeps one button, such as Next, and changes its fields. Each step is a form of its own. */
export const isSameStep = ({ form: a }: Control, { form: b }: Control) =>
  a && b ? a.fields.some((key) => b.fields.includes(key)) : a === b

/** Whether the control can be used now, and would send the fields that it was found with. */
export function isAtHand(view: View | undefined, control: Control, evenCovered = false): boolean {
  const now = usable(view, control, evenCovered)
  return !!now && isSameStep(now, control)
}

export function describeMove(move: Move): string {
  if (!move.control) return 'load'
  const { control, wrong, value, accepts } = move
  if (accepts) return `${control.label}, confirmed`
  return control.label + (wrong ? ` with ${wrong.what}` : value ? ` set to ${JSON.stringify(value)}` : '')
}
