export interface Filters {
  state?: string[]
  title?: string
  spec?: string
}

const plain = (text: string) => text.normalize().toLowerCase().replaceAll('\\', '/').replaceAll(' > ', ' ')

export const contains = (text: string, part = '') => plain(text).includes(plain(part.trim()))

/** The flags that repeat these filters. Their text is the caller's own. */
export const flagsOf = ({ state = [], title, spec }: Filters) =>
  [
    ...state.map((each) => `--state ${each}`),
    ...Object.entries({ title, spec }).flatMap(([name, value]) => (value ? `--${name} ${JSON.stringify(value)}` : [])),
  ].join(' ')
