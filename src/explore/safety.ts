import type { Control } from './page/api.ts'
import { pathOf } from './urls.ts'
import { isToggle } from './values.ts'

export interface Allowed {
  /** Requests that change data may go to a host that is not local. */
  writes: boolean
  /** Controls that delete or pay are used too. */
  destructive: boolean
  /** Controls and URLs with any of these in them are left alone. */
  skip: string[]
}

const LOGOUT = /\b(?:(?:log|sign) ?(?:out|off)|end session|abmelden|d[ée]connexion|cerrar sesi[oó]n)\b|退出|ログアウト/
const DESTRUCTIVE =
  /\b(?:del|delete|remove|destroy|erase|wipe|purge|trash|drop (?:table|database|all)|truncate|deactivate|terminate|revoke|ban|suspend|unsubscribe|uninstall|shut ?down|reboot|(?:close|cancel|disable) (?:\w+ )?(?:account|subscription|order|plan|membership|booking)|(?:reset|clear|empty) (?:\w+ )?(?:data|database|db|account|everything|history)|factory reset|pay|buy|purchase|charge|refund|donate|withdraw|transfer|(?:place|confirm|submit|complete) (?:\w+ )?(?:order|payment)|order now|send (?:money|payment)|l[öo]schen|supprimer|eliminar|borrar|bezahlen|kaufen|payer|acheter|pagar|comprar)\b|🗑|删除|支付|削除/
/** These may only open the next page, or may be the last step. */
const DOUBTFUL = /\b(?:check ?out|upgrade|deploy|discard|reset|clear|empty|restart|disconnect)\b|^[×✕✖x]$/

const FINAL = /\b(?:undone|undo|permanent\w*|irreversible|forever|lose|lost)\b/

const wordsOf = (text: string) =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[-_/.?=&]+/g, ' ')
    .toLowerCase()

const isSkipped = (text: string, { skip }: Allowed) =>
  skip.some((part) => text.toLowerCase().includes(part.toLowerCase()))

function isRisky(text: string, allowed: Allowed): boolean {
  return (
    isSkipped(text, allowed) || LOGOUT.test(wordsOf(text)) || (!allowed.destructive && DESTRUCTIVE.test(wordsOf(text)))
  )
}

export const isRiskyUrl = (url: string, allowed: Allowed) => isRisky(pathOf(url), allowed)

/** Whether a control logs out, deletes, pays or the like, by its name, its markup, its dialog or its fields. */
export function isRiskyControl(control: Control, fields: Control[], allowed: Allowed): boolean {
  const { name, hints, href, context, field } = control
  if (field && !isToggle(field)) return isSkipped(name, allowed)
  const confirms = /^(?:yes|ok|confirm|continue|proceed|i.m sure)\b/i.test(name)
  const asksTooMuch = fields.some((each) =>
    /\b(?:cc-|card ?number|cvc|cvv|iban|(?:current|old)[ -]password)/.test(each.field!.words),
  )
  return (
    isRisky(`${name} ${hints} ${confirms ? (context ?? '') : ''}`, allowed) ||
    (!!href && isRiskyUrl(href, allowed)) ||
    (asksTooMuch && !allowed.destructive)
  )
}

/** Such a control is used, but what it would change on the server is held back. */
export const isDoubtful = ({ name, kind }: Control, allowed: Allowed) =>
  !allowed.destructive && kind !== 'field' && DOUBTFUL.test(wordsOf(name))

/** Whether to say yes to the question that a control asked. What asks first is often final, so any doubt means no. */
export function mayAccept(control: Control, question: string, allowed: Allowed): boolean {
  const words = wordsOf(`${control.name} ${question}`)
  const isHarmless = /\p{L}{2}/u.test(control.name) && !DOUBTFUL.test(words) && !FINAL.test(words)
  return !isRisky(question, allowed) && (allowed.destructive || isHarmless)
}
