import type Picomatch from 'picomatch'
import { load } from '../ast.ts'
import type { SourceTree } from '../tree/source-tree.ts'
import { joinPaths } from './route.ts'

const paramName = (name: string) => name.replace(/=.*/, '').replace(/\W/g, '_')

/** A URL from folder names in the syntax that Next.js, SvelteKit and Nuxt share: `(group)`, `[id]`, `[[id]]`, `[...rest]`. */
export function patternFrom(segments: string[], rest: '+' | '*'): string {
  const converted = segments
    .filter((segment) => !/^\([^()]*\)$/.test(segment))
    .map((segment) =>
      segment
        .replace(/%(?:2E|40|5F)/gi, decodeURIComponent)
        .replace(/\[[xu]\+([\da-f]{2,5})\]/gi, (_, code) => String.fromCodePoint(Number.parseInt(code, 16)))
        .replace(/\[\[\.\.\.([^[\]]+)\]\]/g, (_, name) => `:${paramName(name)}*`)
        .replace(/\[\.\.\.([^[\]]*)\]/g, (_, name) => (name ? `:${paramName(name)}${rest}` : '*'))
        .replace(/\[\[([^[\]]+)\]\]/g, (_, name) => `:${paramName(name)}?`)
        .replace(/\[([^[\]]+)\]/g, (_, name) => `:${paramName(name)}`),
    )
  return joinPaths(...converted)
}

export const globMatcher = (globs: string[]): ((path: string) => boolean) =>
  globs.length > 0 ? (load('picomatch') as typeof Picomatch)(globs.filter(Boolean), { dot: true }) : () => false

export const withoutIndex = (segments: string[]) => (segments.at(-1) === 'index' ? segments.slice(0, -1) : segments)

/** The files with one of these names in each folder from `top` down through `segments`. */
export function filesAbove(tree: SourceTree, top: string, segments: string[], names: string[]): string[] {
  return [top, ...segments.map((_, i) => [top, ...segments.slice(0, i + 1)].join('/'))]
    .flatMap((folder) => names.map((name) => `${folder}/${name}`))
    .filter((file) => tree.has(file))
}
