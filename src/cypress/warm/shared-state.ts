// Runs in the runner page. A cold run gives each spec a new page, and with it new copies of Cypress's libraries.

type Snapshot = Map<object, Record<PropertyKey, PropertyDescriptor>>

export function snapshot(objects: unknown[]): Snapshot {
  const present = objects.filter((each): each is object => Object(each) === each)
  return new Map(present.map((each) => [each, Object.getOwnPropertyDescriptors(each)]))
}

const isSame = (a: PropertyDescriptor, b?: PropertyDescriptor) => !!b && Object.is(a.value, b.value) && a.get === b.get

/** Undoes what was added to, changed in or deleted from each object. False when something would not budge. */
export function restore(taken: Snapshot): boolean {
  let isClean = true
  for (const [object, before] of taken) {
    // A window lists its frames by number.
    const isOwn = (key: PropertyKey) => typeof key === 'string' && !(object === window && /^\d+$/.test(key))
    for (const key of Reflect.ownKeys(object).filter(isOwn)) {
      if (!Object.hasOwn(before, key)) isClean = Reflect.deleteProperty(object, key) && isClean
    }
    for (const key of Reflect.ownKeys(before).filter(isOwn)) {
      const was = before[key]!
      if (isSame(was, Object.getOwnPropertyDescriptor(object, key))) continue
      isClean = Reflect.defineProperty(object, key, was) && isClean
    }
  }
  return isClean
}
