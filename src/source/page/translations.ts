import { packageOf } from '../tree/packages.ts'
import type { SourceTree } from '../tree/source-tree.ts'

const ENGLISH =
  /(?:^|\/)(?:locales?|i18n|langs?|translations?|messages)\/(?:[^/]+\/)?en(?:[-_]\w\w)?(?:\/[^/]+)?\.json$/i

/** A label's key, as templates are read: `t(cart.save)`. */
export const keyLabel = (key: string) => `t(${key})`

/** Puts the English text from the app's JSON catalogues in place of each key in a label. */
export function translator(tree: SourceTree): (label: string, file: string) => string {
  const catalogues = tree.files.filter((file) => ENGLISH.test(file))
  const lookUp = (catalogue: unknown, path: string[]) =>
    path.reduce((within, name) => (within as Record<string, unknown> | undefined)?.[name], catalogue)
  return (label, file) =>
    label.replace(/\bt\((?:[\w-]+:)?([^()]+)\)/g, (whole, key: string) => {
      const texts = catalogues
        .filter((each) => packageOf(tree, each) === packageOf(tree, file))
        .flatMap((each) => [lookUp(tree.json(each), [key]), lookUp(tree.json(each), key.split('.'))])
      return texts.find((text) => typeof text === 'string')?.replace(/\{+[^{}]*\}+/g, '…') ?? whole
    })
}
