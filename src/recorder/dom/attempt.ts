/** Undefined when `read` throws, as storage does in a sandbox or on `about:blank`. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
