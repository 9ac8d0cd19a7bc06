/** Whether `pattern`, in which `*` is any text, fits all of `text`. */
export function fitsWildcard(text: string, pattern: string): boolean {
  const [first = '', ...middle] = pattern.split('*')
  const last = middle.pop()
  if (last === undefined || !text.startsWith(first)) return text === pattern
  let at = first.length
  for (const part of middle) {
    at = text.indexOf(part, at)
    if (at < 0) return false
    at += part.length
  }
  return text.length - last.length >= at && text.endsWith(last)
}
