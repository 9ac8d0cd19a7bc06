import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { projectPath } from '../../platform/paths.ts'
import { stampOf } from '../../platform/stamps.ts'
import type { ResolvedConfig } from '../config-process/protocol.ts'
import type { Places } from './places.ts'

/** What a bundle is made of. */
export interface Contents {
  /** The project's own files. Absent without a source map. */
  files?: string[]
  /** Whether their code reaches for the runner's window, looks up the command log there, or runs programs. */
  usesTop: boolean
  usesLog: boolean
  usesExec: boolean
}

const TOP = /(?:\b(?:win|window|self|globalThis)\??\.(?:top|parent)\b(?!\()|(?<![.\w$'"`-])top[!?]?\.[a-z_$])/i
const LOG_QUERY = /\(\s*['"`][^'"`\n]{0,200}(?:unified-reporter|\.(?:reporter|runnable|command|hook-item)\b)/

const known = new Map<string, { stamp: string; contents: Contents }>()

function read(root: string, bundle: string): Contents {
  const text = readFileSync(bundle, 'utf8')
  const inline = text.lastIndexOf('sourceMappingURL=data:')
  const json = inline < 0 ? '{}' : Buffer.from(text.slice(text.indexOf(',', inline) + 1), 'base64').toString()
  const { sources, sourcesContent = [] }: { sources?: string[]; sourcesContent?: string[] } = JSON.parse(json)
  const own = (sources ?? [])
    .map((source, index) => ({
      file: resolve(root, source.replace(/^webpack:\/\/[^/]*(?:\/[^./][^/]*(?=\/\.))?\//, '')),
      index,
    }))
    .filter(({ file }) => !file.includes('node_modules') && existsSync(file))
  const code = own.length ? own.map(({ index }) => sourcesContent[index] ?? text).join('\n') : text
  const usesTop = TOP.test(code)
  return {
    files: own.length ? own.map(({ file }) => projectPath(root, file)) : undefined,
    usesTop,
    usesLog: usesTop && LOG_QUERY.test(code),
    usesExec: /\.exec\(\s*['"`]|\bcy\s*\.exec\b/.test(text),
  }
}

export function contentsOf(root: string, bundle: string): Contents {
  const stamp = stampOf(bundle)
  if (known.size > 2000) known.clear()
  if (known.get(bundle)?.stamp !== stamp) {
    let contents: Contents = { usesTop: true, usesLog: true, usesExec: true }
    try {
      contents = read(root, bundle)
    } catch {
      // Of a bundle that cannot be read, assume the worst.
    }
    known.set(bundle, { stamp, contents })
  }
  return known.get(bundle)!.contents
}

/** The spec, and the support file that loads before it. */
export const filesOf = (root: string, spec: string, { supportFile }: ResolvedConfig) =>
  [spec, supportFile || []].flat().map((file) => resolve(root, file))

/** The project's files in the bundles that a spec ran with, when they can be told. */
export function importsOf(root: string, spec: string, config: ResolvedConfig, places: Places): string[] | undefined {
  const lists = filesOf(root, spec, config)
    .map(places.bundleOf)
    .map((bundle) => bundle && contentsOf(root, bundle).files)
  return lists.every((list) => !!list) ? (lists as string[][]).flat() : undefined
}
