/** `lines` less one for each equal line of `others`. */
export function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>()
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1)
  return lines.filter((line) => left.set(line, (left.get(line) ?? 0) - 1).get(line)! < 0)
}
