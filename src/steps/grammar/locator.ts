import type { Locator } from '../../recorder/live/api.ts'

const ROLES = new Set(
  `alert alertdialog article banner button cell checkbox columnheader combobox complementary contentinfo dialog figure
  form grid gridcell group heading img link list listbox listitem main menu menubar menuitem menuitemcheckbox
  menuitemradio meter navigation option paragraph progressbar radio radiogroup region row rowheader search searchbox
  separator slider spinbutton status switch tab table tablist tabpanel textbox toolbar tooltip tree treegrid
  treeitem`.split(/\s+/),
)
const TEST_ID_ATTRIBUTES = ['data-cy', 'data-test', 'data-testid', 'data-test-id', 'data-qa']

const cssString = (text: string) =>
  `"${text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`

/** All the ways to read a target. The page tries them from the most exact to the least. */
export function parseLocator(target: string): Locator {
  const text = target.trim()
  const ref = /^@e(\d{1,15})$/i.exec(text)?.[1]
  if (ref) return { ref: Number(ref) }
  const [, word = '', rest = ''] = /^([a-z]+):(.*)$/is.exec(text) ?? []
  const [prefix, name] = [word.toLowerCase(), rest.trim()]
  if (prefix === 'css') return { css: name }
  if (prefix === 'text' && name) return { name }
  if (prefix === 'testid') return { css: TEST_ID_ATTRIBUTES.map((each) => `[${each}=${cssString(name)}]`).join(',') }
  // `button:disabled` is a role with a name, and CSS too.
  if (ROLES.has(prefix)) return { role: prefix, name, ...(/^[a-z:]/.test(rest) && { css: text }) }
  // Tag names match in any letter case, so `Menu` and `Details` would find elements that nobody meant.
  return /^[A-Z][^#.[]*$/.test(text) ? { name: text } : { name: text, css: text }
}
