import { posix } from 'node:path'
import type { SourceTree } from '../tree/source-tree.ts'
import { globMatcher } from './file-names.ts'
import { joinPaths } from './route.ts'

export interface RouteModule {
  pattern: string
  file: string
  layouts: string[]
}

/** The URL of a route's name, such as `_auth.users.$id_.edit`. Undefined for a layout that adds nothing to the URL. */
function patternOfName(name: string): string | undefined {
  const segments = name.match(/(?:\[[^\]]*\]|[^./])+/g) ?? []
  const last = segments.at(-1) ?? ''
  if (last.startsWith('_') && last !== '_index' && (last !== '_layout' || (segments.at(-2) ?? '_').startsWith('_')))
    return
  const shown = segments.filter((segment) => !segment.startsWith('_'))
  return joinPaths(
    ...shown.map((segment) =>
      segment
        .replace(/_$/, '')
        .replace(/^\((.+)\)$/, '$1?')
        .replace(/^\$$/, '*')
        .replace(/\[([^\]]*)\]|\$/g, (_, escaped) => escaped ?? ':'),
    ),
  )
}

/** `flat` is the built-in convention. In `nested` every folder is a segment, and in `hybrid` those named `x+` are. */
export function fileRoutes(
  tree: SourceTree,
  folder: string,
  convention: 'flat' | 'hybrid' | 'nested',
  ignored: string[],
): RouteModule[] {
  const isIgnored = globMatcher(ignored)
  return tree
    .under(folder)
    .filter((path) => !isIgnored(path) && !isIgnored(posix.join(posix.basename(folder), path)))
    .flatMap((path) => {
      let name = /^(.+)\.(?:[jt]sx?|mdx?)$/.exec(path)?.[1]
      if (!name || /\.(?:server|client|test|spec|stories|d)$/.test(name)) return []
      if (convention === 'nested') {
        if (/(?:^|\/)\+/.test(name)) return []
        name = name.replace(/(^|\/)index$/, '$1_index')
      } else {
        if (convention === 'hybrid') name = name.replaceAll('+/', '.').replace(/(^|\.)index$/, '$1_index')
        const entry = convention === 'hybrid' ? /[/.]route$|\/(?:index|_?layout|page)$/ : /\/(?:route|index|_layout)$/
        // Only the hybrid convention looks for a folder's route file at any depth.
        const isDeepEntry = convention === 'hybrid' && (entry.test(name) || name.endsWith('/_index'))
        name = name.replace(entry, '').replace(/\/_index$/, '._index')
        if ((name.includes('/') && !isDeepEntry) || /(?:^|\.)__/.test(name)) return []
      }
      const pattern = patternOfName(name)
      return pattern ? { pattern, file: `${folder}/${path}`, layouts: [] } : []
    })
    .sort((a, b) => Number(b.file.includes('index.')) - Number(a.file.includes('index.')))
}
