import { keyOf, parseKeystroke } from '../keys.ts'
import { clickOn } from './pointer.ts'
import { fileOf, find, isMiss, tryFind, until, type Verb, type Verbs } from './verb.ts'

const MAX_TYPED = 2000

const setChecked = (wanted: boolean): Verb => ({
  kind: 'action',
  args: 'TARGET',
  rest: 'text',
  async run(step, context) {
    const { driver } = context
    if (!(await clickOn(context, step, 'check', ({ checked }) => checked !== wanted))) return { note: 'as it was' }
    // A box that has left the page, such as a finished item's, has done its work.
    await until(
      context,
      async () => (await driver.page('isChecked')) !== !wanted || { problem: 'a click did not change it' },
    )
  },
})

export const formVerbs: Verbs = {
  fill: {
    kind: 'action',
    args: 'TARGET TEXT',
    rest: 'text',
    types: true,
    async run(step, context) {
      const { driver } = context
      const text = step.args[1]!
      const { type } = await until(context, async (last) => {
        const found = await tryFind(context, step, 'edit', last)
        if (isMiss(found)) return found
        context.announce(found.secret)
        return driver.page('startFill', text)
      })
      if (type) await (text ? driver.input.insertText(text) : driver.input.press(parseKeystroke('Delete')!))
    },
  },
  type: {
    kind: 'action',
    args: 'TEXT',
    rest: 'text',
    types: true,
    check: ({ args }) => args[0]!.length > MAX_TYPED && `type takes up to ${MAX_TYPED} characters; fill takes more.`,
    async run({ args }, { driver, announce, signal }) {
      announce(await driver.page('focusIsSecret'))
      for (const char of args[0]!) {
        signal?.throwIfAborted()
        const key = keyOf(char)!
        await (key.code ? driver.input.press({ ...key, held: [] }) : driver.input.insertText(char))
      }
    },
  },
  press: {
    kind: 'action',
    args: 'KEY',
    rest: 'list',
    check: ({ args }) => !args.every(parseKeystroke) && 'Name keys like Enter, Escape, ArrowDown, a or Control+K.',
    async run({ args }, { driver }) {
      for (const combination of args) await driver.input.press(parseKeystroke(combination)!)
    },
  },
  focus: {
    kind: 'action',
    args: 'TARGET',
    rest: 'text',
    async run(step, context) {
      await find(context, step, 'visible')
      await context.driver.page('focus')
    },
  },
  select: {
    kind: 'action',
    args: 'TARGET OPTION',
    rest: 'list',
    async run(step, context) {
      await until(context, async (last) => {
        const found = await tryFind(context, step, 'select', last)
        return isMiss(found) ? found : context.driver.page('selectOptions', step.args.slice(1))
      })
    },
  },
  check: setChecked(true),
  uncheck: setChecked(false),
  upload: {
    kind: 'action',
    args: 'TARGET FILE',
    rest: 'list',
    async run(step, context) {
      const { input } = context.driver
      const files = step.args.slice(1).map((path) => fileOf(context, path))
      const { isFileInput } = await find(context, step, 'file')
      const openChooser = () => clickOn(context, step, 'click')
      await input.setFiles(files, isFileInput ? undefined : openChooser)
    },
  },
}
