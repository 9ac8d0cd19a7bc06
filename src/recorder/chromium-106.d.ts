// Chromium 106 has these two of ES2023's array methods, but not `toSorted` and the rest of that library.
interface ReadonlyArray<T> {
  findLast<S extends T>(test: (value: T, index: number) => value is S): S | undefined
  findLast(test: (value: T, index: number) => unknown): T | undefined
  findLastIndex(test: (value: T, index: number) => unknown): number
}
interface Array<T> extends Pick<ReadonlyArray<T>, 'findLast' | 'findLastIndex'> {}
