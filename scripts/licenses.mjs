import { readdirSync, readFileSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'

const PACKAGE_DIR = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/

function noticeOf(dir) {
  const { name, version, license } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))
  const files = readdirSync(dir).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(dir, file), 'utf8'))].join('\n\n')
}

/** The licences of the packages whose code is in the results of these rolldown builds. */
export function bundledLicenses(builds) {
  const modules = builds.flatMap(({ output }) => output.flatMap((chunk) => chunk.moduleIds ?? []))
  const dirs = new Set(modules.filter(isAbsolute).flatMap((id) => PACKAGE_DIR.exec(id)?.[0] ?? []))
  return [...dirs]
    .sort()
    .map(noticeOf)
    .join(`\n${'='.repeat(80)}\n`)
}
