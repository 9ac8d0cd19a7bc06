import { checkVerbs } from './checks.ts'
import { conditionVerbs } from './conditions.ts'
import { formVerbs } from './forms.ts'
import { navigationVerbs } from './navigation.ts'
import { pointerVerbs } from './pointer.ts'
import { readVerbs } from './read.ts'
import { sessionVerbs } from './sessions.ts'
import { storageVerbs } from './storage.ts'
import type { Verb } from './verb.ts'
import { verifyVerbs } from './verify.ts'

export type { Verb }

export const verbs = new Map<string, Verb>(
  [
    navigationVerbs,
    pointerVerbs,
    formVerbs,
    checkVerbs,
    verifyVerbs,
    readVerbs,
    storageVerbs,
    conditionVerbs,
    sessionVerbs,
  ].flatMap((group) => Object.entries(group)),
)

const takesTarget = (verb: Verb) => /^\[?TARGET/.test(verb.args ?? '')

export const flagsOf = (verb: Verb): Record<string, string> => ({
  ...verb.flags,
  ...(takesTarget(verb) && { nth: 'N', in: 'TARGET' }),
  timeout: 'MS',
})

export function usageOf(name: string): string {
  const verb = verbs.get(name)!
  const { method, ...flags } = flagsOf(verb)
  const listed = Object.entries(flags).map(([flag, value]) => `[--${flag}${value && ` ${value}`}]`)
  const args = verb.rest === 'list' ? verb.args!.replace(/]?$/, '…$&') : verb.args
  return [name, method && '[METHOD]', args, ...listed].filter(Boolean).join(' ')
}
