import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { isInside, projectPath } from '../../platform/paths.ts'
import { parseKeystroke } from '../../steps/keys.ts'
import { inputType, isToggle, selectedOptions, valueOf } from '../../store/dom/fields.ts'
import { textOf } from '../../store/dom/text.ts'
import { hiddenBy } from '../../store/dom/visibility.ts'
import { argumentsOf, joined, js, type Code } from './code.ts'
import { referring, referringText, refers, type Stage, type Translation, type Translators } from './scene.ts'
import type { Done } from './take.ts'
import { locate, matches, reachNode, subjectOf, targetOf } from './targets.ts'

const SLOW_TO_TYPE = 100
const KEYS: Record<string, string> = {
  Enter: 'enter',
  Escape: 'esc',
  Backspace: 'backspace',
  Delete: 'del',
  Insert: 'insert',
  Home: 'home',
  End: 'end',
  PageUp: 'pageUp',
  PageDown: 'pageDown',
  ArrowUp: 'upArrow',
  ArrowDown: 'downArrow',
  ArrowLeft: 'leftArrow',
  ArrowRight: 'rightArrow',
  Control: 'ctrl',
  Shift: 'shift',
  Alt: 'alt',
  Meta: 'meta',
  '{': '{',
}

export const onTarget =
  (write: (target: Code, step: Done, stage: Stage) => Translation) => (step: Done, stage: Stage) => {
    const target = targetOf(step, stage)
    return target ? write(target, step, stage) : 'its element was not recorded'
  }

function typing(target: Code, text: string, step: Done): Code {
  const isGiven = refers(text, step)
  const options = {
    log: isGiven ? false : undefined,
    parseSpecialCharSequences: isGiven || text.includes('{') ? false : undefined,
    delay: !isGiven && text.length > SLOW_TO_TYPE ? 0 : undefined,
  }
  return js`${target}.type(${argumentsOf(referring(text, step), options)});`
}

function focused({ n }: Done, stage: Stage): Code {
  const page = stage.earlierPage(n - 1)
  const name = page?.nodes.get(page.document.focused ?? -1)?.name ?? 'body'
  return name === 'body' ? js`cy.get('body')` : js`cy.focused()`
}

/** In the syntax of `.type`. */
function keySequence(combination: string): string | undefined {
  const { key, held } = parseKeystroke(combination)!
  const names = [...held.map((each) => each.key), key].map((each) => KEYS[each] ?? ([...each].length === 1 && each))
  if (names.includes(false)) return undefined
  return held.length > 0 || KEYS[key] ? `{${names.join('+')}}` : key
}

const click = onTarget((target, { verb, flags }) =>
  flags?.right ? js`${target}.rightclick();` : verb === 'dblclick' ? js`${target}.dblclick();` : js`${target}.click();`,
)

const setChecked = onTarget((target, step, stage) => {
  const wanted = step.verb === 'check'
  const found = subjectOf(step, stage)
  if (found && !isToggle(found.node)) {
    const state = found.node.attributes.get('aria-checked') ?? found.node.attributes.get('aria-pressed')
    return state === String(wanted) ? [] : js`${target}.click();`
  }
  const write = (force?: true) => {
    const options = argumentsOf({ force })
    return wanted ? js`${target}.check(${options});` : js`${target}.uncheck(${options});`
  }
  // A styled checkbox hides its input, or lays the label over it.
  const facts = step.subject?.elements[0]
  const isStyled = !facts?.visible || facts.coveredBy || (found && hiddenBy(found.page, found.node))
  return isStyled ? write(true) : [write(), write(true)]
})

export const actionTranslators: Translators = {
  click,
  dblclick: click,
  check: setChecked,
  uncheck: setChecked,
  focus: onTarget((target) => js`${target}.focus();`),
  hover: onTarget((target) => js`${target}.trigger('mouseover');\n${target}.trigger('mouseenter');`),
  fill: onTarget((target, step, stage) => {
    const text = step.args[1]!
    const node = subjectOf(step, stage)?.node
    if (node && /^(?:range|color)$/.test(inputType(node))) {
      // React watches the element's own `value` property, and would take a plain assignment for no change.
      return js`${target}.then((input) => void Reflect.set(HTMLInputElement.prototype, 'value', ${referring(text, step)}, input[0]));
${target}.trigger('input');
${target}.trigger('change');`
    }
    const clearing = js`${target}.clear();`
    if (!text) return clearing
    const wasEmpty = node && !(valueOf(node) ?? textOf(node))
    return wasEmpty ? typing(target, text, step) : js`${clearing}\n${typing(target, text, step)}`
  }),
  type: (step, stage) => (step.args[0] ? typing(focused(step, stage), step.args[0], step) : []),
  press(step, stage) {
    if (step.args.some((each) => refers(each, step))) return 'its key comes from the environment'
    const presses = step.args.map((each) => {
      if (/^tab$/i.test(each) && stage.conventions.hasPress) return js`cy.press(Cypress.Keyboard.Keys.TAB);`
      const sequence = keySequence(each)
      return sequence && js`${focused(step, stage)}.type(${sequence});`
    })
    return presses.every(Boolean) ? joined(presses, '\n') : 'this Cypress cannot press that key'
  },
  select: onTarget((target, step, stage) => {
    const node = stage.pageAfter(step.n)?.nodes.get(step.subject!.elements[0]!.node)
    const labels = node?.name === 'select' ? selectedOptions(node).map(textOf) : []
    const options = step.args.slice(1).map((given) => {
      const label = labels.find((each) => each.toLowerCase() === given.toLowerCase())
      return refers(given, step) ? referringText(given, step) : (label ?? given)
    })
    return js`${target}.select(${options.length === 1 ? options[0] : options});`
  }),
  upload: onTarget((target, step, stage) => {
    const { root } = stage.conventions
    const files = step.args.slice(1).map((path) => resolve(root, path))
    if (!files.every((file) => isInside(root, file) && existsSync(file))) return 'its file is not in the project'
    const found = subjectOf(step, stage)
    const inputs = found && inputType(found.node) !== 'file' ? matches(found.page, 'input[type=file]') : undefined
    if (inputs && inputs.length !== 1) return 'Cypress cannot answer a file chooser'
    const input = inputs ? reachNode(found!.page, inputs[0]!, stage) : target
    const paths = files.map((file) => projectPath(root, file))
    return js`${input}.selectFile(${paths.length === 1 ? paths[0] : paths}, { force: true });`
  }),
  drag: onTarget((target, step, stage) => {
    const found = subjectOf(step, stage)
    const onto = found && locate(found.page, step.args[1]!)[0]
    if (!onto || found.node.attributes.get('draggable') !== 'true') return 'Cypress has no real pointer to drag with'
    const zone = reachNode(found.page, onto, stage)
    return js`cy.wrap(new DataTransfer()).then((dataTransfer) => {
  ${target}.trigger('dragstart', { dataTransfer });
  ${zone}.trigger('dragover', { dataTransfer });
  ${zone}.trigger('drop', { dataTransfer });
});`
  }),
  scroll(step, stage) {
    const amount = step.args.at(-1)!.toLowerCase()
    const target = targetOf(step, stage)
    if (/^(?:top|bottom)$/.test(amount)) return js`${target ?? js`cy`}.scrollTo(${amount});`
    if (!/^[+-]?\d+$/.test(amount)) return target ? js`${target}.scrollIntoView();` : 'its element was not recorded'
    return target
      ? js`${target}.then((pane) => pane[0].scrollBy(0, ${Number(amount)}));`
      : js`cy.window().then((win) => win.scrollBy(0, ${Number(amount)}));`
  },
}
