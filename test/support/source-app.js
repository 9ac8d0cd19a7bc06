import { rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { onTestFinished } from 'vitest'
import { PageReader } from '../../src/source/page/page-reader.ts'
import { findRoutes } from '../../src/source/routes/find-routes.ts'
import { skippedIn } from '../../src/source/scan.ts'
import { SourceTree } from '../../src/source/tree/source-tree.ts'
import { createProject } from './project.js'

/** A project with no node_modules, which lasts for the current test. A list stands for empty files. */
export function sourceApp(files, dependencies) {
  const project = projectOf(files, dependencies)
  onTestFinished(project.dispose)
  return project
}

function projectOf(files, dependencies = []) {
  const contents = Array.isArray(files) ? Object.fromEntries(files.map((file) => [file, ''])) : files
  const manifest = JSON.stringify({ dependencies: Object.fromEntries(dependencies.map((name) => [name, '*'])) })
  return createProject({ 'package.json': manifest, ...contents }, { modules: null })
}

/** The scan of such a project, with `patterns` as one string and `at` to pick a route. */
export function scanned(files, dependencies) {
  const { dir } = projectOf(files, dependencies)
  // Nothing is started here, so nothing needs stopping.
  onTestFinished(() => rmSync(dirname(dir), { recursive: true }))
  const tree = new SourceTree(dir)
  const [found, pages] = [findRoutes(tree), new PageReader(tree)]
  const routes = found.routes.map((route) => ({ ...route, ...pages.read(route) }))
  const scan = { ...found, routes, skipped: skippedIn(tree) }
  const patterns = scan.routes.map(({ pattern }) => pattern).join(' ')
  return { ...scan, patterns, at: (path) => scan.routes.find((route) => route.path === path) }
}
