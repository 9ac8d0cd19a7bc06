import { posix } from 'node:path'
import type { Evaluator } from '../eval/evaluator.ts'
import { settingsOf } from '../tree/env-files.ts'
import { possible, Unknown, type Value } from '../eval/values.ts'
import { dependency, foldersUp, manifestOf, packageOf } from '../tree/packages.ts'
import { Config } from '../eval/config.ts'
import type { Framework } from './route.ts'

const DEFAULT_PORTS = [
  ['next', 3000],
  ['nuxt', 3000],
  ['@angular/core', 4200],
  ['react-scripts', 3000],
  ['vite', 5173],
  ['@vue/cli-service', 8080],
  ['webpack-dev-server', 8080],
] as const

interface AngularProject {
  architect?: { serve?: { options?: { port?: number } } }
}

/** The port of the app's dev server: from its scripts, its config or its code, else the default of its tools. */
export function portOf(evaluator: Evaluator, app: string, framework: Framework): number | undefined {
  const { tree } = evaluator
  const portIn = (values: Value[]) =>
    values
      .flatMap((value) => possible(evaluator, value))
      .map((value) => (typeof value === 'object' ? NaN : Number(value)))
      .find((port) => Number.isInteger(port) && port > 1 && port < 65_536)
  const { scripts } = manifestOf(tree, app)
  const inScripts = ['dev', 'start', 'serve'].map(
    (name) => /(?:--port[= ]+|\s-p[= ]*|\bPORT=)(\d+)/.exec(String(scripts?.[name]))?.[1],
  )
  const inSettings = settingsOf(tree, app).get('PORT')
  if (framework === 'express') {
    const listens = evaluator.log.flatMap((call) => {
      if (!(call instanceof Unknown) || !call.site || packageOf(tree, call.site.file) !== app) return []
      return call.name === 'listen'
        ? [call.args?.[0]]
        : call.name === 'set' && call.args?.[0] === 'port'
          ? [call.args[1]]
          : []
    })
    const generated = /process\.env\.PORT \|\| '(\d+)'/.exec(tree.text(posix.join(app, 'bin/www')))?.[1]
    return portIn([...listens, ...inScripts, inSettings, generated])
  }
  const { projects } =
    tree.json<{ projects?: Record<string, AngularProject | null> }>(posix.join(app, 'angular.json')) ?? {}
  return portIn([
    ...inScripts,
    new Config(evaluator, app, 'vite.config').get('server.port'),
    ...['nuxt', 'vue', 'webpack'].map((name) => new Config(evaluator, app, `${name}.config`).get('devServer.port')),
    ...Object.values(projects ?? {}).map((project) => project?.architect?.serve?.options?.port),
    dependency(tree, app, 'react-scripts') && inSettings,
    ...foldersUp(app).map((dir) => DEFAULT_PORTS.find(([name]) => dependency(tree, dir, name))?.[1]),
  ])
}
