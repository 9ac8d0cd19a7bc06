export const TEST_ATTRIBUTES = ['data-cy', 'data-test', 'data-testid', 'data-test-id', 'data-qa']

/** Names an element in few characters, such as `button#save.primary`. It need not be unique. */
export function elementLabel(name: string, attribute: (name: string) => string | null | undefined): string {
  const id = attribute('id')
  const key = [...TEST_ATTRIBUTES, ...(id ? [] : ['name'])].find(attribute)
  const classes = key ? [] : (attribute('class')?.match(/\S+/g)?.slice(0, 2) ?? [])
  return (
    name + (id ? `#${id}` : '') + classes.map((each) => `.${each}`).join('') + (key ? `[${key}=${attribute(key)}]` : '')
  )
}
