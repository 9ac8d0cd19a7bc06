// Runs in the runner page. Cypress loads a spec's bundles in ways that take a second or more with a large library.

export function decodeBase64Unicode(base64: string): string {
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length)
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i)
  return new TextDecoder().decode(bytes)
}

/**
 * Keeps the server from compressing the bundles that the window is about to fetch. A page cannot set Accept-Encoding,
 * but the browser accepts no encoding for a request with a range, and the server ignores one in an unknown unit.
 */
export function fetchUncompressed(specWindow: Window): void {
  const { prototype } = (specWindow as Window & typeof globalThis).XMLHttpRequest
  const { send } = prototype
  prototype.send = function (body) {
    this.setRequestHeader('Range', 'none=0-')
    send.call(this, body)
  }
  setTimeout(() => (prototype.send = send))
}
