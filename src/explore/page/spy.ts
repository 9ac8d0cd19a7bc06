/** Calls `before` ahead of each of those methods that the browser has. */
export function spy(owner: object | undefined, names: string, before: (self: unknown, args: unknown[]) => void): void {
  for (const name of names.split(' ')) {
    const original: unknown = owner && Reflect.get(owner, name)
    if (typeof original !== 'function') continue
    const apply = (target: typeof original, self: unknown, args: unknown[]) => {
      before(self, args)
      return Reflect.apply(target, self, args)
    }
    Reflect.set(owner!, name, new Proxy(original, { apply }))
  }
}
