/** Progress on stderr: one line that is rewritten on a terminal, and nothing where a program reads it. */
export function progressLine() {
  const { stderr } = process
  const clear = () => void (stderr.isTTY && stderr.write('\r\x1b[K'))
  return {
    clear,
    show(message: string) {
      clear()
      if (stderr.isTTY) stderr.write(message.split('\n')[0]!.slice(0, (stderr.columns || 80) - 1))
    },
  }
}
