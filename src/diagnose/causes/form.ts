import { nameOf } from '../../store/dom/aria.ts'
import { inputType, isDisabled, isToggle, valueOf } from '../../store/dom/fields.ts'
import { byId } from '../../store/dom/structure.ts'
import { labelOf, shortText } from '../../store/dom/text.ts'
import { ancestors, walk, type PageNode } from '../../trace/dom/node.ts'
import { joinWords, listOf } from '../../trace/text.ts'
import type { Evidence, Finding } from '../diagnosis.ts'
import { answeredCalls, callEvidence, carriesInput } from '../scene/calls.ts'
import { effectsOf } from '../scene/effects.ts'
import { describe, isInside, startTag, subjectOf } from '../scene/elements.ts'
import type { Scene } from '../scene/scene.ts'
import { contentOf, messageEvidence, messagesOf } from '../scene/screen.ts'
import { isBranch } from '../values.ts'
import { quote } from '../words.ts'

const isField = (node: PageNode) =>
  /^(?:input|select|textarea)$/.test(node.name) && !/^(?:hidden|submit|button|reset)$/.test(inputType(node))
const formOf = (node: PageNode) => [node, ...ancestors(node)].find(({ name }) => name === 'form' || name === 'dialog')

function fieldsNear(scene: Scene, node: PageNode): PageNode[] {
  const form = formOf(node)
  return (form ? [...walk(form)] : contentOf(scene).elements).filter(isField)
}

/** The fields that the browser or the app has marked as invalid, with their values and messages. */
function invalidFields({ page, state }: Scene, fields: PageNode[]): Evidence[] {
  return fields.flatMap((field) => {
    const native = state.invalidFields?.find(({ node }) => node === field.id)?.message
    if (!native && field.attributes.get('aria-invalid') !== 'true') return []
    const ids = ['aria-errormessage', 'aria-describedby'].flatMap(
      (name) => field.attributes.get(name)?.split(/\s+/) ?? [],
    )
    const said = ids
      .flatMap((id) => byId(page!, field, id) ?? [])
      .map((node) => shortText(page!, node, 140))
      .find(Boolean)
    const rules = ['pattern', 'min', 'max', 'step', 'minlength'].flatMap((name) =>
      field.attributes.has(name) && valueOf(field) ? `${name}=${quote(field.attributes.get(name)!)}` : [],
    )
    const message = said ?? native
    const text = joinWords(
      labelOf(field),
      ...rules,
      `is invalid with ${quote(valueOf(field) ?? '')}${message ? `: ${quote(message, 140)}` : ''}`,
    )
    return { text, node: field.id }
  })
}

/** The subject is disabled or read-only, and the state of its form tells why. */
export function disabled(scene: Scene): Finding | undefined {
  const { page, subjectNode: node } = scene
  const isLocked = scene.says(
    /is `?(?:disabled|read-?only)|disabled element|currently disabled|not to be '?disabled|to be '?enabled/,
  )
  if (!page || !node || !isLocked || scene.says(/`<option>`/)) return undefined
  const common = { category: 'disabled', certain: true, at: { node: node.id } } as const
  if (scene.says(/read-?only/)) {
    return {
      ...common,
      side: 'test',
      score: 0.8,
      summary: `${describe(page, node)} is readonly`,
      evidence: [{ text: startTag(node) }],
    }
  }
  const fields = fieldsNear(scene, node).filter((field) => field !== node && !isDisabled(page, field))
  const invalid = invalidFields(scene, fields)
  const alarms = messagesOf(scene).filter(
    ({ isAlarm, node: each }) => isAlarm && isInside(each, formOf(node) ?? page.document),
  )
  const unset = fields.filter((field) =>
    isToggle(field) ? inputType(field) === 'checkbox' && !field.checked : !valueOf(field),
  )
  const nameField = (field: PageNode) =>
    joinWords(labelOf(field), nameOf(page, field) && quote(nameOf(page, field), 50))
  const fieldset = [...ancestors(node)].find(
    ({ name, attributes }) => name === 'fieldset' && attributes.has('disabled'),
  )
  const [reason, ...more] = [...invalid.slice(0, 3), ...alarms.slice(0, 2).map(messageEvidence)]
  const hint = node.attributes.get('title')
  return {
    ...common,
    side: reason || unset.length ? 'test' : undefined,
    score: invalid.length ? 0.88 : reason ? 0.65 : 0.5,
    summary: joinWords(
      describe(page, node),
      'is disabled',
      fieldset && `by ${labelOf(fieldset)}`,
      invalid.length > 0 && `while ${reason!.text}`,
    ),
    evidence: [
      !invalid.length && reason,
      ...more.filter(({ text }) => !reason!.text.endsWith(text.slice(text.indexOf('"')))),
      hint && { text: `its title is ${quote(hint)}` },
      !invalid.length && unset.length && { text: `still empty or unchecked: ${listOf(unset, 4, nameField)}` },
    ],
  }
}

/** The test acted on an element that a user could not have used: with `force: true`, or despite `aria-disabled`. */
export function forcedAction(scene: Scene): Finding | undefined {
  const { action } = scene
  const isForced = action?.args.some((arg) => isBranch(arg) && 'force' in arg && arg.force)
  const isMarked = subjectOf(scene.page, action)?.attributes.has('aria-disabled')
  const { before, target } = ((isForced || isMarked) && effectsOf(scene)) || {}
  if (!before || !target) return undefined
  if (!(isForced && isDisabled(before, target)) && target.attributes.get('aria-disabled') !== 'true') return undefined
  const summary = `step ${action!.n} ${isForced ? 'forced' : 'tried'} a ${action!.name} on ${describe(before, target)}, which is disabled`
  const evidence = [
    { text: startTag(target), node: target.id },
    ...invalidFields(scene, fieldsNear(scene, target)).slice(0, 2),
  ]
  return { category: 'disabled', side: 'test', score: 0.8, summary, evidence }
}

/** The last action was to submit a form that has an invalid field. */
export function invalidForm(scene: Scene): Finding | undefined {
  const { page, action } = scene
  const node = subjectOf(page, action)
  if (!page || !node || !action) return undefined
  const submits = /^(?:click|submit|press)$/.test(action.name) || String(action.args[0]).includes('{enter}')
  // A form that was sent is often cleared, which leaves its required fields invalid.
  const wasSent = scene.requests.some(
    (each) => each.t >= action.t && (each.kind === 'document' || carriesInput(scene, each)),
  )
  const [first, ...more] = submits && formOf(node) && !wasSent ? invalidFields(scene, fieldsNear(scene, node)) : []
  if (!first) return undefined
  const isSubmitter =
    action.name !== 'click' ||
    /^(?:submit|image)$/.test(node.attributes.get('type') ?? (node.name === 'button' ? 'submit' : ''))
  const summary = `the form was not sent at step ${action.n}: ${first.text}`
  return {
    category: 'invalid-form',
    side: 'test',
    score: isSubmitter ? 0.8 : 0.45,
    summary,
    at: first,
    evidence: more.slice(0, 2),
  }
}

/** A field holds something else than the test typed into it. */
export function inputChanged(scene: Scene): Finding | undefined {
  const { page } = scene
  const typings = scene.actions.filter(({ name }) => name === 'type' || name === 'fill')
  for (const step of typings.slice(-6).reverse()) {
    const id = step.subject?.elements[0]?.node
    const node = page?.nodes.get(id ?? -1)
    const typed = String(scene.isLive ? step.args[1] : step.args[0]).replace(/^\{selectall\}|\{enter\}$/gi, '')
    const value = node && valueOf(node)
    const isLast = scene.actions.findLast(({ subject }) => subject?.elements[0]?.node === id) === step
    const isFirst = typings.find(({ subject }) => subject?.elements[0]?.node === id) === step
    if (!node || !isLast || !isFirst || value === undefined || value === typed || /[{}]|\[redacted/.test(typed + value))
      continue
    // Sending a form clears it.
    if (!value && (step !== scene.action || String(step.args[0]).includes('{enter}'))) continue
    const late = answeredCalls(scene).find(
      ({ item }) =>
        value.length > 1 && item.t < step.t && item.answeredAt! > step.t && item.responseBody?.text?.includes(value),
    )?.item
    return {
      category: 'input-changed',
      side: value.includes(typed) ? 'test' : undefined,
      score: node === scene.subjectNode ? 0.8 : 0.55,
      certain: true,
      summary: `step ${step.n} typed ${quote(typed)}, but ${labelOf(node)} holds ${quote(value)}${value.includes(typed) ? ': it was not cleared first' : ''}`,
      at: { step: step.n, node: node.id },
      evidence: [{ text: startTag(node) }, late && callEvidence(scene, late, 'after the typing began came')],
    }
  }
}
